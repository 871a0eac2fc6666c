"""Cell covariates as cells × k matrices, and regression on them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scnormbench.arrays import Bools, Floats, Ints
from scnormbench.matrix.counts import Counts

RANK_TOLERANCE = 1e-8


def is_indicator(columns: Floats) -> Any:
    return ((columns == 0) | (columns == 1)).all(axis=0)


def standardize(columns: Floats) -> Floats:
    """Drop constant columns, and give mean 0 and variance 1 to all but the 0/1 ones."""
    varying = columns[:, np.ptp(columns, axis=0) > 1e-12 * np.abs(columns).max(axis=0)]
    return np.where(is_indicator(varying), varying, (varying - varying.mean(0)) / varying.std(0))


def depth_covariates(counts: Counts) -> Floats:
    """Log depth, the number of undetected genes and squared log depth, standardized."""
    log_depth = np.log(counts.depth)
    return standardize(np.column_stack([log_depth, -counts.detected, log_depth**2]))


def orthonormal_basis(columns: Floats) -> Floats:
    """Orthonormal columns with the same span; their number is the rank."""
    left, singular, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, singular**2 > RANK_TOLERANCE * singular.max(initial=0) ** 2]


def residuals(columns: Floats, basis: Floats) -> Floats:
    along = basis.T @ columns
    # In the columns' own order: subtracting across orders takes several times as long.
    fitted = (along.T @ basis.T).T if np.isfortran(columns) else basis @ along
    return np.subtract(columns, fitted, out=fitted)


@dataclass(frozen=True, eq=False)
class Absorbed:
    """An intercept and covariates, with the largest batch factor held as levels and not columns.

    Fitting that factor is then centring within levels, however many there are. `others` are the
    remaining columns, and `basis` is orthonormal and spans what they add to the levels.
    """

    levels: Ints
    others: Floats
    basis: Floats

    @classmethod
    def of(cls, covariates: Floats | None, n_cells: int) -> "Absorbed":
        columns = np.empty((n_cells, 0)) if covariates is None else covariates
        factor, levels = _largest_factor(columns)
        others = np.delete(columns, factor, axis=1)
        centred = np.array([_centred(column, levels) for column in others.T]).reshape(-1, n_cells)
        is_left = np.vecdot(centred, centred) > RANK_TOLERANCE * np.vecdot(others.T, others.T)
        return cls(levels, others, orthonormal_basis(centred[is_left].T))

    @property
    def width(self) -> int:
        return int(self.levels.max()) + 1 + self.basis.shape[1]

    def determines(self, marks: Bools | Floats) -> bool:
        left = residuals(_centred(marks.astype(np.float64), self.levels), self.basis)
        return bool(np.abs(left).max() < 1e-8)


def _largest_factor(columns: Floats) -> tuple[Ints, Ints]:
    """The longest run of 0/1 columns that share no cell, and the levels that they make."""
    marked = np.ascontiguousarray(columns.T == 1)
    runs, taken = [list[int]()], np.zeros(len(columns), dtype=bool)
    for column in np.flatnonzero(is_indicator(columns)).tolist():
        if (taken & marked[column]).any():
            runs.append([])
            taken[:] = False
        runs[-1].append(column)
        taken |= marked[column]
    factor, levels = np.array(max(runs, key=len), dtype=np.intp), np.zeros(len(columns), np.intp)
    for column in factor:
        levels[marked[column]] = column + 1
    return factor, np.unique(levels, return_inverse=True)[1]


def _centred(column: Floats, levels: Ints) -> Floats:
    return column - (np.bincount(levels, column) / np.bincount(levels))[levels]
