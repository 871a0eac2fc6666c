"""The many medians of scran and ISnorm, by a selection whose loops do not branch on the data.

Its callers are in this file because numba's cache does not notice a change in another.
"""

import math

import numpy as np
from numba import njit

from scnormbench.arrays import Floats, Ints
from scnormbench.methods.size_factors.threads import in_threads


def window_medians(running: Floats, sizes: Ints, number: int) -> Floats:
    """Sizes × starts: the median of `running[start + size] - running[start]`."""
    medians = np.empty((len(sizes), number))
    in_threads(_window_medians, number, running, sizes, medians)
    return medians


def ratio_medians(rows: Floats, above: Ints, below: Ints) -> Floats:
    """For each pair of rows, the median of their ratios, leaving out NaN; NaN if all are."""
    medians = np.empty(len(above))
    in_threads(_ratio_medians, len(above), rows, above, below, medians)
    return medians


@njit(cache=True, nogil=True)
def _window_medians(first: int, last: int, running: Floats, sizes: Ints, medians: Floats) -> None:
    values = np.empty(running.shape[1])
    for start in range(first, last):
        for row in range(len(sizes)):
            before, after = running[start], running[start + sizes[row]]
            for i in range(len(values)):
                values[i] = after[i] - before[i]
            medians[row, start] = _median_of_least(values, len(values))


@njit(cache=True, nogil=True, error_model="numpy")
def _ratio_medians(
    first: int, last: int, rows: Floats, above: Ints, below: Ints, medians: Floats
) -> None:
    values = np.empty(rows.shape[1])
    for pair in range(first, last):
        top, bottom, present = rows[above[pair]], rows[below[pair]], 0
        for i in range(len(values)):
            ratio = top[i] / bottom[i]
            values[i] = ratio if ratio == ratio else math.inf
            present += ratio == ratio
        medians[pair] = _median_of_least(values, present)


@njit(cache=True, nogil=True)
def _median_of_least(values: Floats, number: int) -> float:
    """The median of the `number` least values. It overwrites them."""
    size, rank = len(values), number // 2
    passed, draw = -math.inf, 1
    while number and size:
        draw = draw * 48271 % 2147483647
        a, b, c = values[draw % size], values[size // 2], values[draw // 1024 % size]
        pivot = max(min(a, b), min(max(a, b), c))
        less = at_most = 0
        for i in range(size):
            less += values[i] < pivot
            at_most += values[i] <= pivot
        if less <= rank < at_most:
            if number % 2 or rank > less:
                return pivot
            for i in range(size):
                passed = max(passed, values[i] if values[i] < pivot else passed)
            return (passed + pivot) / 2
        # Every value is copied, and the next overwrites it unless it is on the wanted side.
        kept = np.uint64(0)
        if rank < less:
            for i in range(size):
                values[kept] = value = values[i]
                kept += np.uint64(value < pivot)
        else:
            for i in range(size):
                values[kept] = value = values[i]
                kept += np.uint64(value > pivot)
            rank, passed = rank - at_most, pivot
        size = int(np.int64(kept))
    return math.nan
