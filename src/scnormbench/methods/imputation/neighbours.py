"""Each cell's nearest others: exact for few cells, by NN-descent for many.

NN-descent starts from random neighbours and keeps introducing a cell's neighbours to each other.
A round costs the same for each cell, however many there are.
"""

import numpy as np
from numba import njit
from sklearn.neighbors import NearestNeighbors

from scnormbench.arrays import Bools, Floats, Ints

# Up to here the exact search is also the faster.
MOST_EXACT_CELLS = 30_000
# Longer lists than were asked for find the nearest more surely.
MIN_LIST = 30
MAX_ROUNDS = 12
SETTLED_SHARE = 0.002


def nearest_cells(points: Floats, number: int) -> tuple[Floats, Ints]:
    """Euclidean distances and positions, cells × `number`, nearest first and without the cell."""
    if len(points) <= max(MOST_EXACT_CELLS, 4 * number):
        return NearestNeighbors(n_neighbors=number).fit(points).kneighbors()
    return descend(points, number, np.random.default_rng(0))


def descend(points: Floats, number: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """As `nearest_cells`. The distances are exact, but a nearer cell can be missed."""
    size, length = len(points), min(max(2 * number, MIN_LIST), len(points) - 1)
    compact = np.ascontiguousarray(points - points.mean(axis=0), dtype=np.float32)
    lists, squares = np.full((size, length), -1), np.full((size, length), np.inf, np.float32)
    is_new = np.ones((size, length), dtype=bool)
    # Random groups that are large enough to fill each member's list; several, so that they overlap.
    for _ in range(3):
        groups = np.resize(rng.permutation(size), (-(-size // (length + 1)), length + 1))
        _introduce(compact, groups, np.empty((len(groups), 0), dtype=int), lists, squares, is_new)
    for _ in range(MAX_ROUNDS):
        order = rng.permutation(size)
        new, old = (_contacts(lists, marked, order) for marked in (is_new, ~is_new))
        is_new[:] = False
        _introduce(compact, new, old, lists, squares, is_new)
        if is_new.mean() < SETTLED_SHARE:
            break
    nearest = lists[:, :number]
    distances = np.column_stack([np.linalg.norm(points - points[n], axis=1) for n in nearest.T])
    order = np.argsort(distances, axis=1, kind="stable")
    return np.take_along_axis(distances, order, 1), np.take_along_axis(nearest, order, 1)


@njit(cache=True)
def _contacts(lists: Ints, marked: Bools, order: Ints) -> Ints:
    """Each cell's marked neighbours, then some of the cells that list it; padded with -1."""
    size, length = lists.shape
    contacts, filled = np.full((size, 2 * length), -1), np.zeros(size, dtype=np.int64)
    for is_reverse in (False, True):
        for cell in order:
            for place in range(length):
                own, other = (
                    (lists[cell, place], cell) if is_reverse else (cell, lists[cell, place])
                )
                if marked[cell, place] and filled[own] < 2 * length:
                    contacts[own, filled[own]] = other
                    filled[own] += 1
    return contacts


@njit(cache=True)
def _introduce(
    points: Floats, new: Ints, old: Ints, lists: Ints, squares: Floats, is_new: Bools
) -> None:
    """In each row, offer the `new` cells to each other and to the `old`, and those to them."""
    for row in range(len(new)):
        fresh = new[row][new[row] >= 0]
        if len(fresh) == 0:
            continue
        cells = np.concatenate((fresh, old[row][old[row] >= 0]))
        # About one of them, so that single precision keeps the digits of small distances.
        local, worst = points[cells] - points[cells[0]], squares[:, -1][cells]
        norms, products = (local * local).sum(axis=1), local[: len(fresh)] @ local.T
        for i in range(len(fresh)):
            for j in range(i + 1, len(cells)):
                square = norms[i] + norms[j] - products[i, j] - products[i, j]
                if cells[i] != cells[j]:
                    if square < worst[i]:
                        worst[i] = _offer(cells[i], cells[j], square, lists, squares, is_new)
                    if square < worst[j]:
                        worst[j] = _offer(cells[j], cells[i], square, lists, squares, is_new)


@njit(cache=True)
def _offer(
    cell: int, other: int, square: float, lists: Ints, squares: Floats, is_new: Bools
) -> float:
    """Insert `other` into the cell's ascending list, and give the list's largest square."""
    place, is_listed = lists.shape[1] - 1, False
    for each in range(lists.shape[1]):
        is_listed |= lists[cell, each] == other
    if not is_listed and square < squares[cell, place]:
        while place and squares[cell, place - 1] > square:
            lists[cell, place] = lists[cell, place - 1]
            squares[cell, place] = squares[cell, place - 1]
            is_new[cell, place] = is_new[cell, place - 1]
            place -= 1
        lists[cell, place], squares[cell, place], is_new[cell, place] = other, square, True
    return squares[cell, -1]
