"""Least squares on the cells that detect each gene, with variances shrunk to a common prior."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import betaln, digamma

from scnormbench.arrays import Floats, Ints
from scnormbench.association.glm import Design
from scnormbench.matrix.counts import row_sums
from scnormbench.matrix.streamed import at_entries, with_values

# MAST's lower bound on the prior's shape and rate, and an upper one for genes of equal variance.
PRIOR_BOUNDS = (1e-3, 1e8)


@dataclass(frozen=True)
class LinearFit:
    coefficients: Floats
    variances: Floats
    ranks: Ints


class DetectedValues:
    """The non-zero values of genes × cells log expression, each gene centred on their mean."""

    def __init__(self, by_gene: sparse.csr_matrix) -> None:
        self.sizes = np.diff(by_gene.indptr)
        self.means = row_sums(by_gene) / np.maximum(self.sizes, 1)
        self.centred = with_values(by_gene, by_gene.data - at_entries(by_gene, self.means))
        self.squares = row_sums(with_values(by_gene, self.centred.data**2))
        self.pattern = with_values(by_gene, np.ones(by_gene.nnz))
        varies = self.squares > 1e-24 * self.sizes * self.means**2
        self.prior_variance, self.prior_dof = variance_prior(
            self.squares[varies], self.sizes[varies] - 1.0
        )

    def fit(self, design: Design) -> LinearFit:
        """The design's first column is the intercept."""
        eigenvalues, vectors = np.linalg.eigh(design.information(self.pattern))
        is_real = eigenvalues > 1e-12 * eigenvalues[:, -1:]
        moments = np.einsum("gij,gi->gj", vectors, self.centred @ design.matrix)
        rotated = np.divide(moments, eigenvalues, out=np.zeros(moments.shape), where=is_real)
        left = np.maximum(self.squares - np.einsum("gi,gi->g", moments, rotated), 0)
        coefficients = np.einsum("gij,gj->gi", vectors, rotated)
        coefficients[:, 0] += self.means
        variances = (left + self.prior_dof * self.prior_variance) / (self.sizes + self.prior_dof)
        return LinearFit(coefficients, variances, is_real.sum(axis=1))


def variance_prior(squares: Floats, dof: Floats) -> tuple[float, float]:
    """The most likely inverse-gamma prior, as a variance and its degrees of freedom."""
    if len(squares) == 0:
        return 1.0, 2.0
    half, half_squares = dof / 2, squares / 2

    def loss(logs: Floats) -> tuple[float, Floats]:
        shape, rate = np.exp(logs)
        growth = np.log1p(half_squares / rate)
        value = betaln(half, shape) + half * logs[1] + (half + shape) * growth
        by_shape = shape * (digamma(shape) - digamma(half + shape) + growth)
        by_rate = half - (half + shape) * half_squares / (rate + half_squares)
        return value.mean(), np.array([by_shape.mean(), by_rate.mean()])

    bounds, options = [np.log(PRIOR_BOUNDS)] * 2, {"ftol": 1e-15, "gtol": 1e-9}
    found = minimize(loss, np.zeros(2), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    shape, rate = np.exp(found.x)
    return rate / shape, 2 * shape
