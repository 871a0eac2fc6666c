"""Average ranks, without the cost of importing scipy.stats in every job."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from scnormbench.arrays import Floats


def centred_ranks(columns: Floats) -> Floats:
    """Each column's ranks less their mean. Ties share their average rank."""
    rows = np.ascontiguousarray(columns.T)
    length = rows.shape[1]
    order = (np.argsort(rows, axis=1) + length * np.arange(len(rows))[:, None]).ravel()
    ordered = rows.ravel()[order]
    starts_run = np.ones(ordered.size, dtype=bool)
    starts_run[1:] = ordered[1:] != ordered[:-1]
    starts_run[::length] = True
    starts = np.flatnonzero(starts_run)
    sizes = np.diff(starts, append=ordered.size)
    ranks = np.empty(ordered.size)
    ranks[order] = np.repeat(starts % length + (sizes - length) / 2, sizes)
    return ranks.reshape(rows.shape).T


def ranks_from_zero(columns: sparse.csc_matrix) -> sparse.csc_matrix:
    """Each column's average ranks less the rank of its zeros. Only stored values are sorted."""
    bounds, values = columns.indptr, columns.data
    order = np.empty(len(values), dtype=np.intp)
    for start, stop in pairwise(bounds.tolist()):
        np.add(values[start:stop].argsort(), start, out=order[start:stop])
    ordered = values[order]
    starts_run = np.ones(len(values) + 1, dtype=bool)
    starts_run[1:-1] = ordered[1:] != ordered[:-1]
    starts_run[bounds] = True
    edges = np.flatnonzero(starts_run)
    sizes, levels = np.diff(edges), ordered[edges[:-1]]
    column = np.repeat(np.arange(columns.shape[1]), np.diff(edges.searchsorted(bounds)))
    negative, positive = (
        np.bincount(column, sizes * side, columns.shape[1]) for side in (levels < 0, levels > 0)
    )
    zeros = columns.shape[0] - negative - positive
    # Positive values are counted from a column's end, so that stored zeros make no difference.
    middles = edges[:-1] + sizes / 2
    below = middles - (bounds[:-1] + negative + zeros / 2)[column]
    above = middles - (bounds[1:] - positive - zeros / 2)[column]
    ranks = np.empty(len(values))
    ranks[order] = np.repeat(np.where(levels > 0, above, below * (levels < 0)), sizes)
    return sparse.csc_matrix((ranks, columns.indices, bounds), columns.shape)
