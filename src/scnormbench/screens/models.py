"""The linear models of a screen. Each is factorized once and then serves every gene.

`X` is cells × guides, and `Q` an orthonormal basis of the covariates. The guides' residuals are
dense and never formed: their Gram matrix is `XᵀX − AᵀA`, with `A = QᵀX`. Their product with a
gene's residuals `y` is `Xᵀy`.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import psutil
from scipy import sparse
from scipy.linalg import blas, lapack, solve_triangular

from scnormbench.arrays import Bools, Floats
from scnormbench.association.regression import reciprocal
from scnormbench.errors import InputError
from scnormbench.matrix.covariates import RANK_TOLERANCE
from scnormbench.matrix.csr import PANEL, Csr
from scnormbench.matrix.values import spans

log = logging.getLogger("scnormbench")
POWER_ITERATIONS = 6
# From here on the factorization, which cannot show its progress, takes several seconds.
ANNOUNCED_GUIDES = 6000


@dataclass(frozen=True)
class Model:
    """`solve` takes `Xᵀy` for genes of length 1, and gives coefficients and partial correlations.

    Both are guides × genes, and mean nothing for a guide that is not `estimable`.
    """

    solve: Callable[[Floats], tuple[Floats, Floats]]
    dof: int
    estimable: Bools


def naive(present: sparse.csr_matrix, basis: Floats) -> Model:
    """Each guide against all other cells."""
    squares = _residual_squares(present, basis)
    scale = reciprocal(np.sqrt(squares))[:, None]
    return Model(
        lambda products: (products * scale**2, products * scale), _dof(basis, 1), squares > 0
    )


def aware(present: sparse.csr_matrix, basis: Floats) -> Model:
    """One regression on all guides: each is tested with all the others as covariates.

    One guides × guides array is in turn their Gram matrix, its Cholesky factor and its inverse.
    """
    n_guides = present.shape[1]
    if (needed := 8 * n_guides**2) > psutil.virtual_memory().total:
        raise InputError(
            f"the aware test of {n_guides:,} guides needs {needed / 1e9:.0f} GB, more memory than "
            "this machine has; use a larger one, or join the guides of each target into one"
        )
    scale = reciprocal(np.sqrt(np.ravel(present.sum(axis=0))))
    unit = present @ sparse.diags(scale)
    by_guide, shared = unit.T.tocsr(), unit.T @ basis
    if n_guides > ANNOUNCED_GUIDES:
        log.info("factorizing the overlaps of %d guides", n_guides)
    gram = np.empty((n_guides, n_guides))
    for span in spans(n_guides, n_guides):
        gram[span] = (by_guide[span] @ unit).toarray() - shared[span] @ shared.T
    factor, pivots, rank, _ = lapack.dpstrf(gram.T, tol=RANK_TOLERANCE, overwrite_a=True)
    if rank == 0 or factor[0, 0] ** 2 <= RANK_TOLERANCE:
        return naive(present, basis)
    dof, order = _dof(basis, rank), pivots - 1
    # The guides left out are combinations of the kept ones. No guide in one can be told apart.
    left_out = factor[:, rank:].copy(order="F")
    left_out[rank:] = factor[:, rank:] = 0
    np.fill_diagonal(factor[rank:, rank:], 1)
    combinations = solve_triangular(factor, left_out, overwrite_b=True, check_finite=False)
    estimable = np.zeros(n_guides, dtype=bool)
    estimable[order[:rank]] = np.abs(combinations[:rank]).max(axis=1, initial=0) < 1e-6
    inverse = lapack.dpotri(factor, overwrite_c=True)[0]
    weights = np.where(np.arange(n_guides) < rank, scale[order], 0)[:, None]
    places = np.argsort(order)
    variance = (inverse.diagonal() * weights[:, 0] ** 2)[places]

    def solve(products: Floats) -> tuple[Floats, Floats]:
        change = (blas.dsymm(1, inverse, (weights * products[order]).T, side=1).T * weights)[places]
        return change, _partial(change, variance, 1 - np.einsum("ij,ij->j", change, products))

    return Model(solve, dof, estimable)


def aware_of_components(present: sparse.csr_matrix, basis: Floats, number: int) -> Model:
    """Each guide with the top principal components of the other guides as covariates.

    The components `S = XV` are found once, from all guides. Guide i is tested against
    `S − xᵢvᵢᵀ`, which holds nothing of its own. With xᵢ these span what `S` and xᵢ do, so its
    effect is a contrast in the regression on `S` and xᵢ, which needs no further factorization.
    """
    loadings, variances, images = _top_components(present, basis, number)
    dof = _dof(basis, len(variances) + 1)
    squares = _residual_squares(present, basis)
    on_components = images / variances
    left = squares - np.einsum("ij,ij->i", on_components, images)
    per_left = reciprocal(np.where(left > RANK_TOLERANCE * squares, left, 0))
    own_share = 1 - np.einsum("ij,ij->i", on_components, loadings)
    variance = own_share**2 * per_left + (loadings**2 / variances).sum(axis=1)

    def solve(products: Floats) -> tuple[Floats, Floats]:
        along = loadings.T @ products
        slopes = along / variances[:, None]
        beyond = products - on_components @ along
        own_slope = beyond * per_left[:, None]
        change = own_share[:, None] * own_slope + loadings @ slopes
        unexplained = 1 - np.einsum("ij,ij->j", slopes, along) - own_slope * beyond
        return change, _partial(change, variance, unexplained)

    return Model(solve, dof, squares > 0)


def _top_components(
    present: sparse.csr_matrix, basis: Floats, number: int
) -> tuple[Floats, Floats, Floats]:
    """By subspace iteration: loadings `V`, variances, and the Gram matrix times `V`."""
    shared, n_guides = present.T @ basis, present.shape[1]
    guides = Csr.of(present)
    images = np.random.default_rng(0).normal(size=(n_guides, min(number + 20, n_guides)))
    for _ in range(POWER_ITERATIONS):
        space = np.linalg.qr(images)[0]
        images = -shared @ (shared.T @ space)
        # Nearly any two guides share a cell, so their Gram matrix is dense.
        for panel in spans(space.shape[1], 1, PANEL):
            images[:, panel] += guides.transposed_times(guides.times(space[:, panel]))
    variances, rotation = np.linalg.eigh(space.T @ images)
    top = np.flatnonzero(variances > RANK_TOLERANCE * max(variances.max(), 1))[-number:]
    return space @ rotation[:, top], variances[top], images @ rotation[:, top]


def _residual_squares(present: sparse.csr_matrix, basis: Floats) -> Floats:
    """0 for a guide that the covariates explain."""
    sizes = np.ravel(present.sum(axis=0))
    squares = sizes - ((present.T @ basis) ** 2).sum(axis=1)
    return np.where(squares > RANK_TOLERANCE * sizes, squares, 0)


def _partial(change: Floats, variance: Floats, unexplained: Floats) -> Floats:
    """The partial correlation, from a coefficient and its variance per unit of noise."""
    scaled = change * reciprocal(np.sqrt(variance))[:, None]
    return scaled / np.sqrt(scaled**2 + np.maximum(unexplained, 1e-14))


def _dof(basis: Floats, guide_terms: int) -> int:
    n_cells, rank = basis.shape
    if n_cells <= rank + guide_terms:
        raise InputError(
            f"{n_cells} cells are too few for {rank} covariates and {guide_terms} guide terms; "
            "use fewer covariates or guides"
        )
    return n_cells - rank - guide_terms
