"""Average ranks, without the cost of importing scipy.stats in every job."""

import numpy as np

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
