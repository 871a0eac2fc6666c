"""The trimmed mean of M values, as edgeR's `calcNormFactors` computes it."""

import math
from itertools import pairwise

import numpy as np
from numba import njit
from scipy import sparse

from scnormbench.arrays import Bools, Floats
from scnormbench.matrix.counts import row_sums
from scnormbench.methods.result import unit_geometric_mean
from scnormbench.methods.size_factors.rows import (
    detecting_cells,
    sorted_quantile,
    sorted_within_rows,
)

RATIO_TRIM = 0.3
ABUNDANCE_TRIM = 0.05


def tmm_factors(matrix: sparse.csr_matrix, depth: Floats | None = None) -> Floats:
    """edgeR's norm factors, at geometric mean 1. A size factor is one of these times the depth.

    `matrix` is cells × genes with no stored zeros, and `depth` defaults to its row sums.
    """
    factors = np.ones(matrix.shape[0])
    if matrix.nnz == 0:
        return factors
    depth = row_sums(matrix) if depth is None else depth
    chosen = _reference_cell(matrix, depth)
    reference = matrix[[chosen]].toarray().ravel().astype(np.float64)
    for cell, (start, stop) in enumerate(pairwise(matrix.indptr.tolist())):
        theirs = reference[matrix.indices[start:stop]]
        shared = theirs > 0
        if shared.any():
            ours = matrix.data[start:stop][shared].astype(np.float64, copy=False)
            factors[cell] = _factor(ours, depth[cell], theirs[shared], depth[chosen])
    return unit_geometric_mean(factors)


def _reference_cell(matrix: sparse.csr_matrix, depth: Floats) -> int:
    zeros = np.count_nonzero(detecting_cells(matrix)) - np.diff(matrix.indptr)
    quartiles = sorted_quantile(sorted_within_rows(matrix), matrix.indptr, 0.75, zeros)
    shares = quartiles / np.where(depth > 0, depth, 1)
    if np.median(shares) < 1e-20:
        return int(np.argmax(row_sums(matrix.sqrt())))
    return int(np.argmin(np.abs(shares - shares.mean())))


def _factor(ours: Floats, our_depth: float, theirs: Floats, their_depth: float) -> float:
    # Rounding decides which genes tie, and so which are trimmed: keep these forms as they are.
    our_shares, their_shares = ours / our_depth, theirs / their_depth
    ratios = _log2(our_shares / their_shares)
    if np.abs(ratios).max() < 1e-6:
        return 1
    abundances = (_log2(our_shares) + _log2(their_shares)) / 2
    variances = (our_depth - ours) / our_depth / ours + (
        their_depth - theirs
    ) / their_depth / theirs
    kept = _untrimmed(ratios, RATIO_TRIM) & _untrimmed(abundances, ABUNDANCE_TRIM) & (variances > 0)
    if not kept.any():
        return 1
    weights = 1 / variances[kept]
    return float(2 ** (ratios[kept] @ weights / weights.sum()))


def _untrimmed(values: Floats, trim: float) -> Bools:
    """Ties share their average rank, so they stay or go together."""
    ordered = np.sort(values)
    cut = int(len(values) * trim)
    low, high = edges = ordered[[cut, -1 - cut]]
    ranks = (ordered.searchsorted(edges, "left") + ordered.searchsorted(edges, "right") + 1) / 2
    above = values >= low if ranks[0] >= cut + 1 else values > low
    below = values <= high if ranks[1] <= len(values) - cut else values < high
    return above & below


@njit(cache=True)
def _log2(values: Floats) -> Floats:
    """The C library's logarithm, which R uses. NumPy's rounds differently on some processors."""
    logs = np.empty(len(values))
    for i in range(len(values)):
        logs[i] = math.log2(values[i])
    return logs
