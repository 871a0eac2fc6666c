"""Cells in groups that are normalized apart and then put on one scale."""

import numpy as np
import pandas as pd
from scipy import sparse

from scnormbench.arrays import Floats, Ints
from scnormbench.errors import InputError
from scnormbench.matrix.counts import Counts
from scnormbench.methods.size_factors.rows import detecting_cells


def cell_labels(
    counts: Counts, table: pd.DataFrame | None, what: str, cluster_seed: int | None = None
) -> Ints:
    """Labels from 0: the given ones in sorted order, else clusters if there is a seed, else 0."""
    if table is not None:
        if table.shape[1] != 1:
            raise InputError(f"{what} must be one label for each cell, not {table.shape[1]}")
        return pd.factorize(table.iloc[:, 0], sort=True)[0]
    if cluster_seed is None:
        return np.zeros(counts.shape[0], dtype=np.int64)
    from scnormbench.methods.size_factors.clustering import find_clusters

    return find_clusters(counts, cluster_seed)


def members(labels: Ints) -> list[Ints]:
    """The cells of each label, in input order."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def dealt(cells: Ints, limit: int) -> list[Ints]:
    """Cells dealt in turn into the fewest parts of at most `limit`."""
    parts = -(-len(cells) // limit)
    return [cells[part::parts] for part in range(parts)]


def mean_log_values(matrix: sparse.csr_matrix, factors: Floats) -> Floats:
    """Each gene's mean log normalized count where it is detected; NaN if nowhere."""
    logs = np.log(matrix.data / np.repeat(factors, np.diff(matrix.indptr)))
    detected = detecting_cells(matrix)
    sums = np.bincount(matrix.indices, logs, minlength=matrix.shape[1])
    return sums / np.where(detected > 0, detected, np.nan)
