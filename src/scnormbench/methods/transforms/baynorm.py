"""bayNorm: the posterior of the molecules that a cell held before capture."""

from dataclasses import dataclass

import numpy as np

from scnormbench.arrays import ALL, Floats, Selection
from scnormbench.errors import InputError, NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.streamed import Scaled
from scnormbench.matrix.values import Entrywise
from scnormbench.methods.result import Normalized
from scnormbench.methods.transforms.pooled_counts import PooledCounts


@dataclass(frozen=True, eq=False)
class LogPosterior(Entrywise):
    """`ln(posterior mean)` or `ln(1 + posterior mode)`, under a negative binomial prior by gene."""

    efficiency: Floats
    mean: Floats
    size: Floats
    mode: bool
    BY_CELL, BY_GENE = ("efficiency",), ("mean", "size")

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        seen, efficiency = self.base.block(cells, genes), self.efficiency[cells, None]
        mean, size = self.mean[genes], self.size[genes]
        odds = mean * (1 - efficiency) / (size + mean * efficiency)
        if self.mode:
            return np.log1p(seen + np.floor(np.maximum(seen + size - 1, 0) * odds))
        return np.log(seen + (seen + size) * odds)


def baynorm(counts: Counts, mean_efficiency: float, *, mode: bool) -> Normalized:
    """Genes without a count are dropped: their prior has mean 0."""
    if not 0 < mean_efficiency < 1:
        raise InputError(f"mean_efficiency must lie between 0 and 1, not {mean_efficiency}")
    counts = counts.subset(genes=np.flatnonzero(counts.gene_totals > 0))
    efficiency = mean_efficiency * counts.depth / counts.depth.mean()
    efficiency = np.minimum(efficiency, efficiency[efficiency < 1].max())
    molecules = Scaled(counts.source, efficiency, 1.0, log=False)
    sums, squares = molecules.moments(np.ones((len(efficiency), 1)))
    mean = sums[:, 0] / len(efficiency)
    excess = squares / len(efficiency) - mean**2 - mean
    if not (excess > 0).any():
        raise NotApplicable("no gene is overdispersed, so bayNorm has no prior")
    moment_size = mean**2 / np.where(excess > 0, excess, np.nan)
    moment_size[excess <= 0] = np.nanmin(moment_size)
    pooled = PooledCounts.of(counts.matrix, np.log(efficiency))
    likeliest = pooled.fit_theta(
        pooled.means(np.log(mean)), moment_size.min(), np.ceil(moment_size.max())
    )
    size = _calibrate(moment_size, likeliest)
    values = LogPosterior(counts.source, efficiency, mean, size, mode)
    return Normalized(counts, values, gene_info={"prior_mean": mean, "prior_size": size})


def _calibrate(moment_size: Floats, likeliest: Floats) -> Floats:
    """The moment estimates, moved onto their log-log regression line with the likeliest ones."""
    inside = (likeliest > likeliest.min()) & (likeliest < likeliest.max())
    x = np.log(moment_size)
    if inside.sum() < 2 or np.ptp(x[inside]) < 1e-6:
        raise NotApplicable("too few genes are overdispersed for bayNorm to calibrate its priors")
    line = np.polyfit(x[inside], np.log(likeliest[inside]), 1)
    # A line through very few genes can be steep enough to overflow.
    return np.exp(np.clip(np.polyval(line, x), -100, 100))
