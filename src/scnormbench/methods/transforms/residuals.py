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
        # Allocating a block costs as much as the arithmetic on it, hence the work in place.
        residuals = self.counts.block(cells, genes)
        depth, exponent = self.depth[cells, None], self.exponent[genes]
        mean = np.empty_like(residuals)
        if (exponent == 1).all():
            np.multiply(depth, self.rate[genes], out=mean)
        else:
            np.exp(np.multiply(np.log(depth), exponent, out=mean), out=mean)
            mean *= self.rate[genes]
        residuals -= mean
        variance = mean / self.theta[genes]
        variance += 1
        variance *= mean
        np.maximum(variance, max(self.min_variance, float(np.finfo(float).tiny)), out=variance)
        residuals /= np.sqrt(variance, out=variance)
        return np.clip(residuals, -self.clip, self.clip, out=residuals)
