"""Negative binomial regression with a log link: variance μ + φμ², one dispersion φ a gene."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from scnormbench.arrays import ALL, Bools, Floats, Selection
from scnormbench.association.glm import Design, cached_spans, maximize

# Small enough to be the Poisson model for any count, and the formulas need no second form.
POISSON = 1e-20


def dense_blocks(by_gene: sparse.csr_matrix) -> Iterator[tuple[slice, Floats]]:
    for span in cached_spans(*by_gene.shape):
        yield span, by_gene[span].toarray()


@dataclass(frozen=True, eq=False)
class CountModel:
    """A few genes' dense counts (genes × observations), with ln μ = Xβ + ln size.

    `left_out`, shaped as the counts, marks zeros that take no part; their means are 0.
    """

    counts: Floats
    design: Design
    sizes: Floats
    left_out: Bools | None = None

    def means(self, coefficients: Floats, genes: Selection = ALL) -> Floats:
        means = self.design.predict(coefficients)
        if self.left_out is not None:
            means[self.left_out[genes]] = -np.inf
        np.exp(means, out=means)
        means *= self.sizes
        return means

    def flat_start(self) -> Floats:
        """Coefficients of one rate in all observations. The design must be orthogonal."""
        rates = np.maximum(self.counts.sum(axis=1), 1e-10) / self.sizes.sum()
        return np.outer(np.log(rates), self.design.matrix.mean(axis=0))

    def fit(
        self, dispersions: Floats, start: Floats | None = None, tolerance: float = 1e-7
    ) -> Floats:
        """Coefficients. Those of a group without counts stop where its means sum to `tolerance`."""
        design, column = self.design, dispersions[:, None]
        inflated = self.counts * column
        inflated += 1

        def derivatives(genes: Selection, coefficients: Floats) -> tuple[Floats, Floats]:
            weights = self.means(coefficients, genes)
            inflation = weights * column[genes]
            inflation += 1
            np.reciprocal(inflation, out=inflation)
            weights *= inflation
            weights *= inflated[genes]
            score = self._moments[genes] - weights @ design.matrix
            weights *= inflation
            return score, design.information(weights)

        def reach(genes: Selection, coefficients: Floats, step: Floats) -> Floats:
            bound = np.abs(step) @ design.extent
            if bound.max() <= 1:
                return bound
            # Weights peak at φμ = 1, so below that a mean may fall as far as it likes.
            change = design.predict(step)
            if self.left_out is not None:
                change[self.left_out[genes]] = 0
            past_peak = self.means(coefficients, genes) * column[genes] > 1
            return np.where(past_peak, np.abs(change), change).max(axis=1)

        start = self.flat_start() if start is None else start
        return maximize(derivatives, start, reach, tolerance)

    def log_likelihood(self, coefficients: Floats, means: Floats, dispersions: Floats) -> Floats:
        """Without the terms that are free of the coefficients."""
        logs = means * dispersions[:, None]
        np.log1p(logs, out=logs)
        linear = np.einsum("gi,gi->g", self._moments, coefficients)
        return linear - np.vecdot(self.counts, logs) - logs.sum(axis=1) / dispersions

    def deviance(self, coefficients: Floats, means: Floats, dispersions: Floats) -> Floats:
        genes, observations = np.nonzero(self.counts)
        counts, dispersion = self.counts[genes, observations], dispersions[genes]
        terms = counts * np.log(counts / self.sizes[observations])
        terms -= (counts + 1 / dispersion) * np.log1p(dispersion * counts)
        saturated = np.bincount(genes, terms, len(means))
        fitted = self.log_likelihood(coefficients, means, dispersions)
        return np.maximum(2 * (saturated - fitted), 0)

    @cached_property
    def _moments(self) -> Floats:
        return self.counts @ self.design.matrix
