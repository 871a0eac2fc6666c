"""Negative binomial fits of counts against depth, for all genes at once.

Every sum in such a fit is `Σ f(depth)` or `Σ count · f(depth)` for a smooth `f`, or depends on the
counts alone. Interpolating `f` on about a hundred depths turns the first two into short weighted
sums, so the matrix is read once and an iteration costs the same for any number of cells.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import digamma, zeta

from scnormbench.arrays import Bools, Floats, Ints

NODES_PER_BIN = 10
MIN_BINS = 8
MAX_BIN_WIDTH = 0.4
TABULATED_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class PooledCounts:
    """`cells` (by node) and `totals` (genes × nodes) are the weights of the log depths `nodes`.

    Gene `genes[i]` has the non-zero count `counts[i]` in `repeats[i]` cells.
    """

    nodes: Floats
    cells: Floats
    totals: Floats
    genes: Ints
    counts: Floats
    repeats: Ints

    @classmethod
    def of(cls, matrix: sparse.csr_matrix, log_depth: Floats) -> "PooledCounts":
        nodes, weights = interpolation_weights(log_depth)
        totals = (weights.T.tocsr() @ matrix).T.toarray()
        cells = np.asarray(weights.sum(axis=0)).ravel()
        return cls(nodes, cells, totals, *_tabulate(matrix))

    def means(self, intercept: Floats, slope: Floats | float = 1.0) -> Floats:
        """Genes × nodes."""
        return np.exp(intercept[:, None] + np.outer(slope, self.nodes))

    def fit_means(self, theta: Floats, *, free_slope: bool) -> tuple[Floats, Floats]:
        """The intercept and slope of log mean on log depth, by Newton's method.

        `theta` may be infinite. The slope stays 1 unless it is free and depths differ.
        """
        intercept = np.log(self.totals.sum(axis=1) / (self.cells @ np.exp(self.nodes)))
        slope = np.ones(len(intercept))
        reach = float(np.ptp(self.nodes))
        for _ in range(100):
            mean = self.means(intercept, slope)
            damping = 1 / (1 + mean / theta[:, None])
            score = (self.totals - self.cells * mean) * damping
            weight = (self.cells + self.totals / theta[:, None]) * mean * damping**2
            step = score.sum(axis=1) / weight.sum(axis=1)
            turn = np.zeros(len(step))
            if free_slope and reach > 1e-9:
                centre = weight @ self.nodes / weight.sum(axis=1)
                offsets = self.nodes - centre[:, None]
                spread = np.maximum((weight * offsets**2).sum(axis=1), 1e-12 * reach**2)
                turn = (score * offsets).sum(axis=1) / spread
                step -= turn * centre
            change = np.abs(step) + np.abs(turn) * reach
            shorten = 3 / np.maximum(change, 3)
            intercept, slope = intercept + shorten * step, slope + shorten * turn
            if change.max() < 1e-7:
                break
        return intercept, slope

    def theta_score(self, theta: Floats, mean: Floats) -> Floats:
        """The derivative of each gene's log-likelihood in θ."""
        size = theta[:, None]
        by_depth = (self.cells * mean - self.totals) / (mean + size)
        by_depth -= self.cells * np.log1p(mean / size)
        return by_depth.sum(axis=1) + self._by_gene(_digamma_rise(theta[self.genes], self.counts))

    def theta_information(self, theta: Floats, mean: Floats) -> Floats:
        """Minus the second derivative."""
        size, own = theta[:, None], theta[self.genes]
        by_depth = (self.cells * mean**2 / size + self.totals) / (mean + size) ** 2
        by_count = zeta(2, theta)[self.genes] - zeta(2, own + self.counts)
        return self._by_gene(by_count) - by_depth.sum(axis=1)

    def fit_theta(self, mean: Floats, low: float, high: float, cox_reid: float = 0.0) -> Floats:
        """The θ of highest likelihood within bounds, less `cox_reid · ln(information on the mean)`.

        A gene whose likelihood rises towards a bound gets exactly that bound.
        """

        def rises(theta: Floats) -> Bools:
            score = self.theta_score(theta, mean)
            if cox_reid:
                weight = mean / (1 + mean / theta[:, None])
                score -= cox_reid * (weight**2 @ self.cells) / (weight @ self.cells) / theta**2
            return score > 0

        lows, highs = np.full(len(mean), low), np.full(len(mean), high)
        theta, factor = np.sqrt(lows * highs), (high / low) ** 0.25
        while factor > 1 + 1e-6:
            theta = np.where(rises(theta), theta * factor, theta / factor)
            factor **= 0.5
        return np.select([rises(highs), ~rises(lows)], [highs, lows], theta)

    def _by_gene(self, terms: Floats) -> Floats:
        return np.bincount(self.genes, terms * self.repeats, len(self.totals)).astype(float)


def _tabulate(matrix: sparse.csr_matrix) -> tuple[Ints, Floats, Ints]:
    """The distinct pairs of gene and non-zero count, and how often each occurs."""
    distinct, parts = pd.Index(pd.unique(matrix.data)), []
    for start in range(0, max(matrix.nnz, 1), TABULATED_AT_ONCE):
        span = slice(start, start + TABULATED_AT_ONCE)
        keys = matrix.indices[span] * np.int64(len(distinct))
        parts.append(np.unique(keys + distinct.get_indexer(matrix.data[span]), return_counts=True))
    keys, repeats = map(np.concatenate, zip(*parts, strict=True))
    pairs, places = np.unique(keys, return_inverse=True)
    genes, codes = np.divmod(pairs, len(distinct))
    return genes, distinct.to_numpy()[codes], np.bincount(places, repeats).astype(np.int64)


def interpolation_weights(points: Floats) -> tuple[Floats, sparse.csr_matrix]:
    """Nodes, and a points × nodes matrix `W` with `f(points) ≈ W @ f(nodes)` for any smooth `f`.

    Each bin has one polynomial through Chebyshev nodes. A bin with few distinct points is exact.
    """
    reach = max(float(np.ptp(points)), 1e-9)
    bins = ((points - points.min()) / min(MAX_BIN_WIDTH, reach / MIN_BINS)).astype(int)
    all_nodes, blocks = [], []
    for index in np.unique(bins):
        inside = points[bins == index]
        nodes = np.unique(inside)
        if len(nodes) > NODES_PER_BIN and np.ptp(nodes) > 1e-9:
            unit = (1 - np.cos(np.linspace(0, np.pi, NODES_PER_BIN))) / 2
            nodes = nodes[0] + np.ptp(nodes) * unit
        block = np.ones((len(inside), len(nodes)))
        for column, node in enumerate(nodes):
            others = np.delete(nodes, column)
            block[:, column] = ((inside[:, None] - others) / (node - others)).prod(axis=1)
        all_nodes.append(nodes)
        blocks.append(sparse.csr_matrix(block))
    position = np.argsort(np.argsort(bins, kind="stable"))
    return np.concatenate(all_nodes), sparse.block_diag(blocks, format="csr")[position]


def _digamma_rise(start: Floats, length: Floats) -> Floats:
    """`ψ(start + length) - ψ(start)`, by its series where the difference would lose its digits."""
    end = start + length
    series = np.log1p(length / start) + length / (start * end) * (0.5 + (1 / start + 1 / end) / 12)
    return np.where(start > 1e3, series, digamma(end) - digamma(start))
