"""Cell covariates as cells × k matrices, and regression on them."""

from typing import Any

import numpy as np
import pandas as pd

from scnormbench.arrays import Floats
from scnormbench.errors import InputError, unknown_name
from scnormbench.matrix.counts import Counts

RANK_TOLERANCE = 1e-8


def by_cell(given: Any, obs: pd.DataFrame, what: str) -> pd.DataFrame:
    """A user's per-cell values as a table in the order of `obs`.

    Takes names of `obs` columns, a table or series indexed by cell name, or values in cell order.
    """
    if isinstance(given, str):
        given = [given]
    is_names = isinstance(given, list | tuple) and all(isinstance(name, str) for name in given)
    if is_names and (len(given) != len(obs) or set(given) <= set(obs.columns)):
        for name in given:
            if name not in obs:
                raise unknown_name("cell column", name, obs.columns)
        table = obs[list(given)]
    else:
        table = _in_cell_order(pd.DataFrame(given), obs.index, what)
    numbers = table.select_dtypes("number").astype(np.float64)
    if table.isna().any(axis=None) or not np.isfinite(numbers.to_numpy()).all():
        raise InputError(f"{what} has missing or infinite values")
    return table


def one_by_cell(given: Any, obs: pd.DataFrame, what: str) -> pd.Series:
    table = by_cell(given, obs, what)
    if table.shape[1] != 1:
        raise InputError(f"{what} must be one value for each cell, not {table.shape[1]}")
    return table.iloc[:, 0]


def _in_cell_order(table: pd.DataFrame, cells: pd.Index, what: str) -> pd.DataFrame:
    if table.index.equals(cells):
        return table
    if pd.api.types.is_integer_dtype(table.index):
        if len(table) != len(cells):
            raise InputError(f"{what} has {len(table)} values for {len(cells)} cells")
        return table.set_axis(cells)
    if not (table.index.is_unique and cells.is_unique):
        raise InputError(f"{what} cannot be matched to the cells by name: names repeat")
    if len(absent := cells.difference(table.index)):
        raise InputError(f"{what} lacks {len(absent)} of the cells, such as {absent[0]!r}")
    return table.loc[cells]


def encode(table: pd.DataFrame) -> Floats:
    """Numbers as they are, and a 0/1 column for each level of anything else."""
    if table.shape[1] == 0:
        return np.empty((len(table), 0))
    return pd.get_dummies(table).to_numpy(dtype=np.float64)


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
    return columns - basis @ (basis.T @ columns)
