"""Pearson residuals under a negative binomial model."""

from dataclasses import dataclass

import numpy as np

from scnormbench.arrays import ALL, Floats, Selection
from scnormbench.matrix.values import Values


@dataclass(frozen=True, eq=False)
class PearsonResiduals(Values):
    """`(y - μ) / sqrt(max(μ + μ²/θ, min_variance))`, clipped, with `μ = rate · depth^exponent`.

    `rate`, `exponent` and `theta` are by gene. A gene with rate 0 has residuals of 0.
    """

    counts: Values
    depth: Floats
    rate: Floats
    exponent: Floats
    theta: Floats
    clip: float
    min_variance: float = 0.0

    @property
    def shape(self) -> tuple[int, int]:
        return self.counts.shape

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        depth, exponent = self.depth[cells, None], self.exponent[genes]
        scaled = depth if (exponent == 1).all() else np.exp(np.log(depth) * exponent)
        mean = self.rate[genes] * scaled
        floor = max(self.min_variance, float(np.finfo(float).tiny))
        variance = np.maximum(mean + mean**2 / self.theta[genes], floor)
        residuals = (self.counts.block(cells, genes) - mean) / np.sqrt(variance)
        return np.clip(residuals, -self.clip, self.clip, out=residuals)
