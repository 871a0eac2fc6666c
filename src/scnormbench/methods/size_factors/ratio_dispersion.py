"""ISnorm's distance between genes, the dispersion of ratios (DoR)."""

import numpy as np
from numba import njit

from scnormbench.arrays import Bools, Floats, Ints
from scnormbench.matrix.values import spans
from scnormbench.methods.size_factors.medians import ratio_medians
from scnormbench.methods.size_factors.rows import present_medians
from scnormbench.methods.size_factors.threads import in_threads

# Far above the rounding error of a variance that is computed from raw moments.
_SLACK = 1e-4
# Every pair passes over a block of this size, so it should stay in the CPU's cache.
CACHED_ENTRIES = 250_000


class RatioDispersion:
    """The root mean square of two genes' log2 ratios about their median, where both are detected.

    A median for every pair would be nearly all of ISnorm's work. But the distance lies between 1
    and √2 times the standard deviation of the log ratios, which matrix products give for all pairs
    at once. So a median is taken only where those bounds do not answer the question.
    """

    def __init__(self, counts: Floats) -> None:
        """`counts` is genes × cells, with NaN for zero."""
        self._counts = np.ascontiguousarray(counts)
        self._distances = _log_ratio_deviations(counts)
        self._exact = np.isinf(self._distances)
        np.fill_diagonal(self._distances, 0)
        np.fill_diagonal(self._exact, True)

    def within(self, radius: float) -> Bools:
        """Genes × genes: whether the distance is at most `radius`."""
        self._settle(radius / np.sqrt(2), radius)
        return self._distances <= radius

    def smallest(self) -> float:
        """The smallest distance above zero; infinite if there is none."""
        self._settle(0, np.sqrt(2) * self._least_above(_SLACK))
        return self._least_above(0)

    def ceiling(self) -> float:
        """No finite distance is larger."""
        finite = np.isfinite(self._distances)
        return float(np.sqrt(2) * self._distances.max(where=finite, initial=0)) + _SLACK

    def _least_above(self, floor: float) -> float:
        return float(self._distances.min(where=self._distances > floor, initial=np.inf))

    def _settle(self, low: float, high: float) -> None:
        """Replace each standard deviation between `low` and `high` by the distance itself."""
        in_doubt = (self._distances >= low - _SLACK) & (self._distances <= high + _SLACK)
        rows, columns = np.divmod(np.flatnonzero(in_doubt & ~self._exact), len(in_doubt))
        a, b = rows[rows < columns], columns[rows < columns]
        self._distances[a, b] = self._distances[b, a] = _pair_dispersions(self._counts, b, a)
        self._exact[a, b] = self._exact[b, a] = True


def dispersion(ratios: Floats) -> tuple[Floats, Floats]:
    """Each row's median, and the spread of log2 ratios about it: NaN below two values."""
    medians = present_medians(ratios)
    squares = np.log2(ratios / medians[:, None]) ** 2
    freedom = np.count_nonzero(squares == squares, axis=1) - 1
    totals = np.fmax(squares, 0, out=squares).sum(axis=1)
    return medians, np.sqrt(totals / np.where(freedom > 0, freedom, np.nan))


def _pair_dispersions(counts: Floats, above: Ints, below: Ints) -> Floats:
    """As `dispersion` of `counts[above] / counts[below]`, with one logarithm for each count."""
    if len(above) == 0:
        return np.empty(0)
    medians = ratio_medians(counts, above, below)
    squares, shared = np.zeros((2, len(above)))
    pairs = above, below, medians, np.log2(medians)
    for span in spans(counts.shape[1], min(len(counts), 1000), CACHED_ENTRIES):
        part = np.ascontiguousarray(counts[:, span])
        in_threads(_add_squares, len(above), part, np.log2(part), *pairs, squares, shared)
    return np.sqrt(squares / (shared - 1))


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc"})
def _add_squares(
    first: int,
    last: int,
    counts: Floats,
    logs: Floats,
    above: Ints,
    below: Ints,
    medians: Floats,
    log_medians: Floats,
    squares: Floats,
    shared: Floats,
) -> None:
    for pair in range(first, last):
        a, b, median, centre = above[pair], below[pair], medians[pair], log_medians[pair]
        total, present = 0.0, 0
        for cell in range(counts.shape[1]):
            ratio, gap = counts[a, cell] / counts[b, cell], logs[a, cell] - logs[b, cell] - centre
            # Proportional genes must be at exactly 0, which a difference of logs may miss.
            total += gap * gap if (ratio < median) | (ratio > median) else 0.0
            present += ratio == ratio
        squares[pair] += total
        shared[pair] += present


def _log_ratio_deviations(counts: Floats) -> Floats:
    """Infinite for genes that share fewer than two cells."""
    n_genes, n_cells = counts.shape
    shared, sums, squares = (np.zeros((n_genes, n_genes)) for _ in range(3))
    for span in spans(n_cells, min(n_genes, 1000)):
        present = 1.0 - np.isnan(counts[:, span])
        logs = np.nan_to_num(np.log2(counts[:, span]), copy=False)
        shared += present @ present.T
        sums += logs @ present.T
        squares += logs**2 @ present.T
        squares -= logs @ logs.T
    squares += squares.T
    sums -= sums.T
    squares -= sums**2 / np.maximum(shared, 1)
    squares /= np.maximum(shared - 1, 1)
    squares[shared < 2] = np.inf
    return np.sqrt(np.maximum(squares, 0))
