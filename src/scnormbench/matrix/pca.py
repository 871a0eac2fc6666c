"""Principal components of any matrix form."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh

from scnormbench.arrays import Floats
from scnormbench.matrix.values import Shifted, Stored, Values, project_out

# Up to these sizes a dense copy is small, and a direct solver beats an iterative one.
DENSE_ENTRIES = 50_000_000
DIRECT_SIDE = 1_500
# The iteration stops at this residual, relative to each component's variance.
TOLERANCE = 1e-5
# Components of noise have nearly equal variances, and a wide basis tells them apart sooner.
BASIS_SIZE = 60
# A sum of squares below this share of another is rounding.
ROUNDING = 1e-20


@dataclass(frozen=True)
class Components:
    scores: Floats
    loadings: Floats
    variance_shares: Floats


def principal_components(values: Values, number: int) -> Components:
    """Exact PCA with genes centred, not scaled. Components without variance are left out."""
    n_cells = values.shape[0]
    number = max(1, min(number, min(values.shape) - 1))
    mean = np.full((n_cells, 1), n_cells**-0.5)
    if np.prod(values.shape) <= DENSE_ENTRIES:
        shifted = project_out(values, mean)
        centred: Values = Stored(shifted.whole())
        total = centred.moments(mean)[1].sum()
    else:
        sums, squares = values.moments(mean)
        shifted = Shifted(values, mean, -sums)
        centred = shifted.for_products().loaded()
        total = shifted.mend_cancelled(squares - sums[:, 0] ** 2, squares).sum()
    if total <= ROUNDING * (shifted.gene_terms**2).sum():
        return Components(np.empty((n_cells, 0)), np.empty((values.shape[1], 0)), np.empty(0))
    if isinstance(centred, Stored) and min(values.shape) <= DIRECT_SIDE:
        loadings = _direct_loadings(centred.matrix, number)
    else:
        loadings = _iterated_loadings(centred, number)
    scores = centred.times(loadings)
    variances = (scores**2).sum(axis=0)
    order = np.argsort(-variances)
    order = order[variances[order] > ROUNDING * variances.max(initial=0)]
    return Components(scores[:, order], loadings[:, order], variances[order] / total)


def _iterated_loadings(centred: Values, number: int) -> Floats:
    from scnormbench.matrix.gram import gram_operator

    start = np.random.default_rng(0).normal(size=centred.shape[1])
    size = min(len(start), max(BASIS_SIZE, 2 * number + 1))
    return eigsh(gram_operator(centred), number, ncv=size, tol=TOLERANCE, v0=start)[1]


def _direct_loadings(centred: Floats, number: int) -> Floats:
    wide = centred.shape[0] < centred.shape[1]
    gram = centred @ centred.T if wide else centred.T @ centred
    eigenvalues, vectors = eigh(gram, subset_by_index=[len(gram) - number, len(gram) - 1])
    real = eigenvalues > 1e-12 * eigenvalues.max()
    if wide:
        return centred.T @ vectors[:, real] / np.sqrt(eigenvalues[real])
    return vectors[:, real]
