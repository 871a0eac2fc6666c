"""The linear test: partial correlation given covariates."""

import numpy as np
from scipy.special import betainc

from scnormbench.arrays import ALL, Floats
from scnormbench.errors import NotApplicable
from scnormbench.matrix.covariates import depth_covariates, orthonormal_basis, residuals
from scnormbench.matrix.values import CANCELLED, Values
from scnormbench.methods.result import Normalized


def covariate_basis(
    result: Normalized, extra: Floats | None = None, *, shared_depth: bool = False
) -> Floats:
    """An orthonormal basis of the method's own covariates (by default an intercept) and `extra`.

    With `shared_depth`, the depth covariates and an intercept are added for every method alike.
    """
    intercept = np.ones((result.values.shape[0], 1))
    columns = [intercept if result.covariates is None else result.covariates]
    if shared_depth:
        columns += [intercept, depth_covariates(result.counts)]
    if extra is not None:
        columns.append(extra)
    return orthonormal_basis(np.hstack(columns))


def degrees_of_freedom(basis: Floats) -> int:
    n_cells, rank = basis.shape
    if n_cells - 1 - rank <= 0:
        raise NotApplicable(f"{n_cells} cells are too few for a test with {rank} covariates")
    return n_cells - 1 - rank


def unit_residuals(columns: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """Residuals scaled to length 1, and their lengths. Columns with none left become zero."""
    left = residuals(columns, basis)
    lengths = np.sqrt(np.einsum("ij,ij->j", left, left))
    lengths[lengths**2 <= 1e-20 * np.einsum("ij,ij->j", columns, columns)] = 0
    left *= reciprocal(lengths)
    return left, lengths


def residual_products(values: Values, basis: Floats, predictors: Floats) -> tuple[Floats, Floats]:
    """Predictors × genes products of their residuals, and the lengths of the genes' residuals."""
    products, squares = values.moments(np.hstack([basis, predictors]))
    explained, products = np.vsplit(products.T, [basis.shape[1]])
    left = squares - (explained**2).sum(axis=0)
    lengths = np.sqrt(np.maximum(left, 0))
    doubtful = np.flatnonzero(left < CANCELLED * squares)
    for span, block in values.take(ALL, doubtful).gene_blocks() if len(doubtful) else ():
        genes, lengths[doubtful[span]] = unit_residuals(block, basis)
        products[:, doubtful[span]] = predictors.T @ genes * lengths[doubtful[span]]
    return products, lengths


def reciprocal(values: Floats) -> Floats:
    """1 / values, and 0 for 0."""
    return np.divide(1, values, out=np.zeros(values.shape), where=values != 0)


def correlation_p(correlation: Floats, dof: float) -> Floats:
    """The two-sided t test of a (partial) correlation."""
    return betainc(dof / 2, 0.5, np.clip(1 - correlation**2, 0, 1))
