"""Values that a user gives for each cell: matching them to the cells, and reading their kind."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from scnormbench.arrays import Floats
from scnormbench.errors import InputError, unknown_name

# How tables from R and spreadsheets spell "no value".
NO_LABEL = ("", "NA", "NaN", "nan", "N/A", "#N/A", "<NA>")
MOST_NUMBERED_LEVELS, CELLS_PER_LEVEL = 50, 4


def by_cell(given: Any, obs: pd.DataFrame, what: str) -> pd.DataFrame:
    """A user's per-cell values as a table in the order of `obs`.

    Takes names of `obs` columns, a table or series indexed by cell name, or values in cell order.
    """
    if names := column_names(given, obs):
        table = obs[names]
    else:
        given = pd.Series(given) if isinstance(given, Mapping) and obs.index[0] in given else given
        try:
            table = pd.DataFrame(with_cell_names(given, obs.index, what))
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{what} must be a column's name or a value for each cell") from error
        table = _in_cell_order(table, obs.index, what)
    table = table.infer_objects()
    for name, column in table.items():
        is_number = pd.api.types.is_numeric_dtype(column)
        gaps = column[column.isna() | column.isin((np.inf, -np.inf) if is_number else NO_LABEL)]
        if len(gaps):
            where = f" in {name!r}" if isinstance(name, str) else ""
            raise InputError(f"{what} has missing or infinite values{where}: '{gaps.iloc[0]}'")
    return table


def column_names(given: Any, obs: pd.DataFrame) -> list[str]:
    """The columns of `obs` that `given` names; none if it holds values itself."""
    names = [str(given)] if isinstance(given, str | int) else given
    if not (isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)):
        return []
    if len(names) == len(obs) and not set(names) <= set(obs.columns):
        return []
    for name in names:
        if name not in obs:
            raise unknown_name("cell column", name, obs.columns)
    return list(names)


def one_by_cell(given: Any, obs: pd.DataFrame, what: str) -> pd.Series:
    table = by_cell(given, obs, what)
    if table.shape[1] != 1:
        raise InputError(f"{what} must be one value for each cell, not {table.shape[1]}")
    return table.iloc[:, 0]


def with_cell_names(given: Any, cells: pd.Index, what: str) -> Any:
    """Where cells are numbered, an index of those numbers names them, as pandas reads them so."""
    is_table = isinstance(given, pd.Series | pd.DataFrame)
    if not (is_table and pd.api.types.is_integer_dtype(given.index)):
        return given
    names = given.index.astype(str)
    is_default, named = given.index.equals(pd.RangeIndex(len(cells))), cells.isin(names)
    if not (named.all() if is_default else named.mean() > 0.5):
        return given
    if is_default and not names.equals(cells):
        raise InputError(
            f"the index of {what} could be positions or the cells' numbers, which are in another "
            "order; give its values as an array, or make its index text"
        )
    return given.set_axis(names)


def _in_cell_order(table: pd.DataFrame, cells: pd.Index, what: str) -> pd.DataFrame:
    if table.index.equals(cells) or table.shape == (0, 0):
        return table.reindex(cells) if table.empty else table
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
    """Measurements as they are, and then a 0/1 column for each level of anything else."""
    if table.shape[1] == 0:
        return np.empty((len(table), 0))
    table = table.set_axis(range(table.shape[1]), axis=1)
    factors = [name for name, column in table.items() if _is_factor(column)]
    return pd.get_dummies(table, columns=factors).to_numpy(dtype=np.float64)


def _is_factor(column: pd.Series) -> bool:
    sizes = column.astype(object).value_counts()
    values_repeat = len(column) >= CELLS_PER_LEVEL * len(sizes)
    if pd.api.types.is_integer_dtype(column):
        # Numbered batches fitted as a slope give false discoveries. A true slope fitted as levels
        # costs only a few degrees of freedom.
        return 2 < len(sizes) <= MOST_NUMBERED_LEVELS and values_repeat
    if pd.api.types.is_numeric_dtype(column):
        return False
    numbers = pd.to_numeric(pd.Series(sizes.index.astype(object)), errors="coerce")
    if not values_repeat and (numbers % 1 > 0).sum() > MOST_NUMBERED_LEVELS:
        raise InputError(
            f"a covariate has {len(sizes)} different values that are text but look like "
            "measurements; convert it to numbers"
        )
    return True
