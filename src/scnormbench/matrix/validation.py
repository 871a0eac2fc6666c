"""Telling raw counts from values that are not.

Whole numbers are counts. Fractions may be too: kallisto, salmon and RSEM share ambiguous reads
between genes, and SoupX takes a little from each count. They are refused where they bear the
mark of a normalization.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from scnormbench.arrays import Floats, Ints
from scnormbench.errors import InputError
from scnormbench.matrix.csr import are_small_counts
from scnormbench.matrix.on_disk import FileRows

BLOCK = 100_000
SAMPLED_CELLS = 40
LARGEST_EXACT = 2**53
# log2 of a million is 19.9, so no logged CPM or TPM is above this.
LARGEST_LOG = 21
# Genes without ambiguous reads keep whole estimates. Rounding to one decimal would give 10%.
WHOLE_SHARE_OF_ESTIMATES = 0.2
# The key of `uns` for the fingerprint of a matrix that its owner stated to be counts.
STATED = "stated_counts"
_IF_COUNTS = " (if they are corrected counts, state so with --assume-counts or assume_counts=True)"

_INVERSES: dict[str, Callable[[Floats], Floats]] = {
    "log1p": np.expm1,
    "log2": lambda values: np.exp2(values) - 1,
    "log10": lambda values: 10**values - 1,
    "square-root": np.square,
}


class Survey(NamedTuple):
    """Each cell's total and number of genes, and whether all values are whole."""

    totals: Floats
    detected: Floats
    is_whole: bool


def check_counts(matrix: sparse.csr_matrix, source: str, *, assume: bool = False) -> None:
    """Raise `InputError` unless the cells × genes matrix holds raw, estimated or corrected counts.

    With `assume`, only values that no count can have are refused.
    """
    if not (whole := are_small_counts(matrix.data)):
        _check_range(matrix.data, source)
    if not assume and (cells := _sampled_cells(matrix)):
        whole = whole or is_whole(matrix.data)
        if reason := _rounded_rates(cells) if whole else _normalization(cells, matrix.shape[1]):
            raise InputError(f"{source} looks already normalized: {reason}; raw counts are needed")


def some_cells(matrix: Any) -> sparse.csr_matrix:
    """Evenly spaced rows of a dense or sparse matrix, in memory or on disk."""
    rows = matrix[:: max(1, matrix.shape[0] // (2 * SAMPLED_CELLS))]
    try:
        return sparse.csr_matrix(rows if sparse.issparse(rows) else np.asarray(rows, np.float64))
    except (TypeError, ValueError) as error:
        raise InputError(f"the matrix must hold numbers: {error}") from error


def fingerprint(cells: sparse.csr_matrix) -> float:
    """A number that any transformation of the values changes."""
    return float(cells.data.sum(dtype=np.float64))


def check_counts_in_blocks(matrix: FileRows, shape: tuple[int, int], source: str) -> Survey:
    """Refuse damage, and values that no count can have. `shape` is that of the file's labels."""
    _check_layout(matrix, shape, source)
    totals, detected = np.empty((2, matrix.shape[0]))
    whole, ones = True, np.ones(matrix.shape[1])
    try:
        for span, block in matrix.csr_blocks():
            _check_range(block.data, source)
            whole = whole and is_whole(block.data)
            totals[span], detected[span] = block.times(ones), np.diff(block.bounds)
    except (ValueError, OSError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{source} is damaged: {error}") from error
    return Survey(totals, detected, whole)


def _check_layout(matrix: FileRows, shape: tuple[int, int], source: str) -> None:
    """What no single block shows."""
    pointers, data = matrix.pointers, matrix.group["data"]
    _check_type(data.dtype, source)
    if matrix.shape != shape or len(pointers) != shape[0] + 1:
        raise InputError(f"{source} is damaged: its shape does not fit the cells and genes")
    if pointers[0] != 0 or (np.diff(pointers) < 0).any() or pointers[-1] > len(data):
        raise InputError(f"{source} is damaged: its row pointers do not fit its values")


def _check_type(dtype: np.dtype, source: str) -> None:
    if dtype.kind not in "biuf":
        raise InputError(f"{source} holds {dtype} values; raw counts are needed")


def _check_range(data: Floats, source: str) -> None:
    _check_type(data.dtype, source)
    low, high = data.min(initial=0), data.max(initial=0)
    if not (np.isfinite(low) and np.isfinite(high)):
        raise InputError(f"{source} has missing or infinite values (NaN); raw counts are needed")
    if low < 0:
        raise InputError(
            f"{source} has negative values, as centred or scaled data do; raw counts are needed"
        )
    if float(high) > LARGEST_EXACT:
        raise InputError(f"{source} has the value {high:g}, which is too large to be a count")


def _evenly(cells: Ints) -> Ints:
    return cells[np.linspace(0, len(cells) - 1, min(SAMPLED_CELLS, len(cells))).astype(int)]


def is_whole(data: Floats) -> bool:
    blocks = (data[start : start + BLOCK] for start in range(0, len(data), BLOCK))
    return data.dtype.kind != "f" or all((block == np.rint(block)).all() for block in blocks)


def _sampled_cells(matrix: sparse.csr_matrix) -> list[Floats]:
    """The non-zero values of a few evenly spaced cells."""
    rows = _evenly(np.flatnonzero(np.diff(matrix.indptr)))
    cells = (matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]] for row in rows)
    return [cell[cell > 0].astype(np.float64) for cell in cells if cell.any()]


def _rounded_rates(cells: list[Floats]) -> str | None:
    """Counts thinned to one depth also have equal sums, but exactly so, and with ones."""
    totals = np.array([cell.sum() for cell in cells])
    if len(cells) < 3 or np.abs(totals / 1e6 - 1).max() > 0.01:
        return None
    lacks_ones = np.median([cell.min() for cell in cells]) > 1
    if 0 < np.ptp(totals) < (np.inf if lacks_ones else 500):
        return "every cell sums to a million, as rounded TPM or CPM do"
    return None


def _normalization(cells: list[Floats], n_genes: int) -> str | None:
    """Why values with fractions are not estimated counts, if they are not."""
    totals = np.array([cell.sum() for cell in cells])
    if _are_equal(totals):
        return f"every cell sums to {np.median(totals):.6g}, as TPM, CPM or proportions do"
    if _are_corrected(cells):
        return None
    marks = Counter(mark for cell in cells if (mark := _mark(cell)))
    if marks and marks.total() >= len(cells) / 4:
        return marks.most_common(1)[0][0]
    values = np.concatenate(cells)
    is_small, is_dense = values.max() < LARGEST_LOG, len(values) == len(cells) * n_genes
    whole_share = np.median([np.mean(cell == np.rint(cell)) for cell in cells])
    if whole_share >= WHOLE_SHARE_OF_ESTIMATES and not (is_small and is_dense):
        return None
    if is_small:
        return (
            f"its values are fractions of at most {values.max():.3g}, as log values are{_IF_COUNTS}"
        )
    if is_dense:
        return f"it has fractions and no zeros, as transformed or imputed values do{_IF_COUNTS}"
    if 1e5 < np.median(totals) < 3e6 and np.log(totals).std() < 0.3:
        return "it has few whole numbers and sums near a million, as FPKM, RPKM or TPM do"
    return None


def _are_corrected(cells: list[Floats]) -> bool:
    """Whether the values pile up just below 1 and 2, as when a little is taken from each count.

    Logs and scaled counts may do so at 1. But their ones are all equal within a cell, and a log2
    or square root puts the twos at 1.58 or below.
    """
    values = np.concatenate(cells)
    ones, past_one, logged_twos, twos = (
        np.mean((low < values) & (values <= high))
        for low, high in ((0.75, 1), (1, 1.25), (1.17, 1.59), (1.59, 2))
    )
    levels = np.median([len(np.unique(cell[cell <= 1])) for cell in cells])
    return bool(levels >= 3 and ones > max(0.1, 2 * past_one) and twos > logged_twos)


def _are_equal(totals: Floats) -> bool:
    if len(totals) < 3:
        return bool(np.abs(totals / 1e6 - 1).max() < 1e-3)
    return bool(np.ptp(totals) < 2e-3 * totals.mean())


def _mark(cell: Floats) -> str | None:
    """The step that turns whole numbers into this cell's values, if there is one."""
    levels = np.unique(cell)[:30]
    fractions = levels[levels != np.rint(levels)]
    if not len(fractions):
        return None
    is_small = levels[-1] < LARGEST_LOG
    for name, inverse in _INVERSES.items():
        if is_small and _near_whole(inverse(fractions[:8]), at_least=3):
            return f"its values are {name}-transformed counts"
    if np.mean(cell == np.rint(cell)) >= WHOLE_SHARE_OF_ESTIMATES:
        return None
    if _is_scaled(levels):
        return "each cell's values are counts divided by a size factor"
    for name, inverse in _INVERSES.items():
        if is_small and _is_scaled(inverse(levels[:8])):
            return f"its values are scaled and {name}-transformed"
    return None


def _is_scaled(levels: Floats) -> bool:
    """Whether sorted distinct values are all multiples of one step."""
    gaps = np.diff(levels, prepend=0)
    step = gaps.min()
    if step < levels[0] / 50 or np.isclose(step, [0.1, 0.01, 0.001]).any():
        return False  # The step of rounding to a few decimals says nothing.
    step = levels[0] / np.rint(levels[0] / step)
    return _near_whole(gaps[gaps < 10 * step] / step, at_least=4)


def _near_whole(values: Floats, at_least: int) -> bool:
    nearest = np.maximum(np.rint(values), 1)
    return len(values) >= at_least and bool(np.abs(values - nearest).max() < 0.05)
