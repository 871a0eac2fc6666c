"""Normalisr's normalization, as its released package (1.0.0) computes it, a block at a time."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, ndtr

from scnormbench.arrays import ALL, Bools, Floats, Selection
from scnormbench.errors import MethodFailed, NotApplicable
from scnormbench.matrix.counts import Counts, row_sums
from scnormbench.matrix.covariates import (
    RANK_TOLERANCE,
    depth_covariates,
    is_indicator,
    orthonormal_basis,
    residuals,
    standardize,
)
from scnormbench.matrix.values import Shifted, Stored, Values, reindex
from scnormbench.methods.result import Normalized

OUTLIER_TRIM = 0.02


@dataclass(frozen=True, eq=False)
class WeightedResiduals(Values):
    """`gene_scale · weight^power · (log_cpm - covariates @ coefficients.T)`."""

    log_cpm: Values
    covariates: Floats
    log_weights: Floats
    power: Floats
    coefficients: Floats
    gene_scale: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.log_cpm.shape

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        block = self.log_cpm.block(cells, genes)
        block -= self.covariates[cells] @ self.coefficients[genes].T
        block *= np.exp(np.outer(self.log_weights[cells], self.power[genes]))
        block *= self.gene_scale[genes]
        return block


def normalisr(
    counts: Counts, user_covariates: Floats, outlier_p: float | None, keep_variance: bool
) -> Normalized:
    """`outlier_p` is the family-wise level at which cells are removed; None keeps them all."""
    n_cells, n_genes = counts.shape
    covariates = np.column_stack(
        [standardize(user_covariates), depth_covariates(counts), np.ones(n_cells)]
    )
    basis = orthonormal_basis(covariates)
    if n_cells < basis.shape[1] + 2:
        raise NotApplicable(f"{n_cells} cells are too few for {basis.shape[1]} covariates")
    log_cpm: Values = bayesian_log_cpm(counts)
    weights = cell_weights(log_cpm, basis)
    undetected = 1 - counts.detection_rates
    power = undetected / undetected.max() if undetected.any() else undetected
    if outlier_p is not None:
        kept = np.flatnonzero(~outlier_cells(weights, outlier_p))
        log_cpm = reindex(log_cpm, kept, np.arange(n_genes))
        counts, covariates, weights = counts.subset(kept), covariates[kept], weights[kept]
    values = _fit_genes(log_cpm, covariates, np.log(weights), power, keep_variance)
    is_weighted = ~is_indicator(covariates)
    is_weighted[-1] = True
    return Normalized(
        counts,
        values,
        covariates=np.where(is_weighted, covariates * weights[:, None], covariates),
        cell_info={"weight": weights},
        notes={"outliers_removed": n_cells - len(weights)},
    )


def bayesian_log_cpm(counts: Counts) -> Shifted:
    """`ψ(1 + x)`, shifted in each cell so that its exponentials add up to a million."""
    n_genes = counts.shape[1]
    excess = counts.with_data(digamma(1 + counts.matrix.data) - digamma(1))
    if np.allclose(counts.depth, row_sums(counts.matrix)):
        shift = -np.log(n_genes + row_sums(excess.expm1()))
    else:
        # Only some of the cell's genes are here, so use the paper's form, which needs only depth.
        shift = digamma(1) - digamma(2 + counts.depth)
    return Shifted(Stored(excess), (shift + np.log(1e6))[:, None], np.ones((n_genes, 1)))


def cell_weights(log_cpm: Values, basis: Floats) -> Floats:
    """The inverse of each cell's residual spread as predicted by the covariates; at least 1."""
    squares = np.zeros(log_cpm.shape[0])
    for _, block in log_cpm.gene_blocks():
        squared = residuals(block, basis) ** 2
        variances = squared.mean(axis=0)
        squares += squared @ np.divide(
            1, variances, out=np.zeros_like(variances), where=variances > 1e-20
        )
    if not (squares > 0).all():
        raise NotApplicable("the covariates explain all variation in some cells")
    log_spread = basis @ (basis.T @ (np.log(squares) / 2))
    return np.exp(log_spread.max() - log_spread)


def outlier_cells(weights: Floats, level: float) -> Bools:
    """Cells outside a normal fit to the weights of the others, refitted until it settles."""
    n_cells = len(weights)
    ranked = np.sort(weights)
    low = ranked[int(np.ceil(OUTLIER_TRIM * n_cells))]
    high = ranked[int((1 - OUTLIER_TRIM) * n_cells)]
    kept = (weights >= low) & (weights <= high)
    seen = set()
    while kept.tobytes() not in seen:
        seen.add(kept.tobytes())
        spread = max(weights[kept].std(), 1e-12)
        kept = 2 * ndtr(-np.abs(weights - weights[kept].mean()) / spread) >= level / n_cells
    if (~kept).mean() > 2 * OUTLIER_TRIM:
        raise MethodFailed(
            f"{(~kept).sum()} of {n_cells} cells are outliers, more than the "
            f"{2 * OUTLIER_TRIM:.0%} that Normalisr allows"
        )
    return ~kept


def _fit_genes(
    log_cpm: Values, covariates: Floats, log_weights: Floats, power: Floats, keep_variance: bool
) -> WeightedResiduals:
    """One weighted regression a gene, solved for a block of genes at once."""
    n_cells, width = covariates.shape
    products = (covariates[:, :, None] * covariates[:, None, :]).reshape(n_cells, -1)
    coefficients = np.empty((len(power), width))
    gene_scale = np.ones(len(power))
    for genes, block in log_cpm.gene_blocks():
        weights = np.exp(np.outer(log_weights, power[genes]))
        weighted = weights * block
        normal = ((weights**2).T @ products).reshape(-1, width, width)
        inverse = np.linalg.pinv(normal, rcond=RANK_TOLERANCE, hermitian=True)
        coefficients[genes] = np.einsum("gij,gj->gi", inverse, (weights * weighted).T @ covariates)
        left = weighted - weights * (covariates @ coefficients[genes].T)
        spread = np.sqrt((left**2).mean(axis=0))
        # What is left of a gene that the covariates explain is rounding; do not magnify it.
        real = spread > 1e-9
        ratio = weighted.std(axis=0) / np.where(real, spread, 1) if keep_variance else 1.0
        gene_scale[genes] = real * ratio ** power[genes]
    return WeightedResiduals(log_cpm, covariates, log_weights, power, coefficients, gene_scale)
