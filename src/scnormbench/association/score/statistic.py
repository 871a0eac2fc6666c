"""The score of the group's coefficient under a negative binomial model without it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scnormbench.arrays import Bools, Floats
from scnormbench.association.glm import Design, nested_designs, solve
from scnormbench.association.negative_binomial import POISSON, CountModel
from scnormbench.association.score.saddlepoint import (
    MULTIPLIER_GROWTH,
    RESIDUAL_GROWTH,
    lumps,
    two_sided_p,
)

PRIOR_COUNT = 0.125


@dataclass(frozen=True, eq=False)
class Contrast:
    """The cells' groups, designs and sizes. `unit` scales the last coefficient to a logfc."""

    in_case: Bools
    null: Design
    full: Design
    unit: float
    sizes: Floats

    @classmethod
    def of(cls, in_case: Bools, nuisance: Floats, sizes: Floats) -> "Contrast":
        return cls(in_case, *nested_designs(np.column_stack([nuisance, in_case])), sizes)

    @cached_property
    def levelling(self) -> Floats:
        """For each cell, the factor that brings its group to the mean size of all cells."""
        in_case, in_rest = self.sizes[self.in_case].mean(), self.sizes[~self.in_case].mean()
        return self.sizes.mean() / np.where(self.in_case, in_case, in_rest)

    @cached_property
    def relative_sizes(self) -> Floats:
        """Each cell's size over that which is typical of its group and covariates."""
        logs, columns = np.log(self.sizes), self.full.matrix
        relative = np.exp(logs - columns @ (logs @ columns) / len(logs))
        return relative / relative.mean()


class Scores:
    """The null fit and the scores of a few genes' dense counts, genes × cells.

    The model weighs large cells against small ones differently at different depths, so a gene
    whose share varies with cell size would seem to change in a shallower group. Counts and sizes
    are therefore fitted with both groups levelled to one depth, while variances stay those of the
    counts as observed.
    """

    def __init__(self, counts: Floats, contrast: Contrast) -> None:
        self.contrast, null, levelling = contrast, contrast.null, contrast.levelling
        observed = CountModel(counts, null, contrast.sizes)
        rough = observed.flat_start()
        if null.width > 1:
            rough = observed.fit(np.full(len(counts), POISSON), rough, tolerance=0.01)
        self.dispersions = _moment_dispersions(counts, observed.means(rough))
        self.model = CountModel(counts * levelling, null, contrast.sizes * levelling)
        self.coefficients = self.model.fit(self.dispersions, rough, tolerance=1e-3)
        self.means = self.model.means(self.coefficients)
        damping = 1 / (1 + self.dispersions[:, None] * self.means)
        self.residuals, weights = (self.model.counts - self.means) * damping, self.means * damping

        group = contrast.in_case.astype(np.float64)
        explained = solve(null.information(weights), weights @ (null.matrix * group[:, None]))
        self.group = group - null.predict(explained)
        self.score = np.vecdot(self.group, self.residuals)
        squared_group, variances = self.group**2, self._residual_variances(self.means)
        self.slope = np.vecdot(squared_group, weights)
        self.counts_compared = (squared_group * self.means) @ (1 / levelling)
        # The residuals set the variance's scale, but counts vary no less than the model says.
        scale = self.residuals**2 @ (1 / levelling) / (variances @ (1 / levelling))
        scale = np.maximum(scale * len(group) / (len(group) - null.width), 1)
        self.variance = scale * np.vecdot(squared_group, variances)

    def p(self, offset_variance: float) -> Floats:
        """`offset_variance` is the uncertainty of the log ratio of the groups' sizes."""
        z = self.score / np.sqrt(self.variance + offset_variance * self.slope**2 + 1e-300)
        # Groups and batches differ in the size of their residuals. Rescaled, these can be pooled.
        typical_means = self.means / self.contrast.relative_sizes
        deviations = np.sqrt(self._residual_variances(typical_means) + 1e-12)
        multipliers, in_case = self.group * deviations, self.contrast.in_case
        parts = [lumps(multipliers[:, cells], MULTIPLIER_GROWTH) for cells in (in_case, ~in_case)]
        factors, repeats = (np.concatenate(both, axis=-1) for both in zip(*parts, strict=True))
        pooled = lumps(self.residuals / deviations, RESIDUAL_GROWTH)
        return two_sided_p(z, pooled, (factors, repeats))

    def logfc(self) -> Floats:
        """From the model with the group; a small prior count keeps it finite."""
        contrast, sizes = self.contrast, self.model.sizes
        smaller = min(contrast.sizes @ contrast.in_case, contrast.sizes @ ~contrast.in_case)
        model = CountModel(self.model.counts + PRIOR_COUNT * sizes / smaller, contrast.full, sizes)
        start = np.column_stack([self.coefficients, np.zeros(len(self.score))])
        return model.fit(self.dispersions, start, tolerance=1e-3)[:, -1] / contrast.unit

    def _residual_variances(self, means: Floats) -> Floats:
        excess = self.dispersions[:, None] * means
        return means * (self.contrast.levelling + excess) / (1 + excess) ** 2


def _moment_dispersions(counts: Floats, means: Floats) -> Floats:
    """Unlike the likelihood's maximum, these give the right variance for any shape of tail."""
    excess, squares = (counts - means) ** 2 - means, means**2
    dispersions = np.maximum(excess.sum(axis=1) / squares.sum(axis=1), POISSON)
    weights = 1 / (1 + dispersions[:, None] * means) ** 2
    return np.maximum(np.vecdot(weights, excess) / np.vecdot(weights, squares), POISSON)
