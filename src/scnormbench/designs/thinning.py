"""Losing reads at random, as shallower sequencing would."""

import numpy as np
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import Floats
from scnormbench.matrix.counts import DEPTH_COLUMN, row_sums
from scnormbench.matrix.validation import is_whole
from scnormbench.matrix.values import spans


def thin(counts: AnnData, keep: Floats | float, rng: np.random.Generator) -> AnnData:
    """Keep each read of a cell with probability `keep`, one value or one a cell."""
    by_cell = np.broadcast_to(keep, counts.n_obs)
    thinned = thin_entries(counts, np.repeat(by_cell, np.diff(counts.X.indptr)), rng)
    if DEPTH_COLUMN in counts.obs:
        elsewhere = np.maximum(counts.obs[DEPTH_COLUMN].to_numpy() - row_sums(counts.X), 0)
        thinned.obs[DEPTH_COLUMN] = row_sums(thinned.X) + _binomial(elsewhere, by_cell, rng)
    return thinned


def thin_entries(counts: AnnData, keep: Floats, rng: np.random.Generator) -> AnnData:
    """As `thin`, with one probability for each stored entry of the CSR matrix."""
    matrix = sparse.csr_matrix(counts.X, copy=True)
    matrix.data = _binomial(matrix.data, np.broadcast_to(keep, matrix.nnz), rng)
    matrix.eliminate_zeros()
    thinned = AnnData(matrix, obs=counts.obs.copy(), var=counts.var.copy())
    if DEPTH_COLUMN in counts.obs:
        thinned.obs[DEPTH_COLUMN] -= row_sums(counts.X) - row_sums(matrix)
    return thinned


def _binomial(amounts: Floats, keep: Floats, rng: np.random.Generator) -> Floats:
    """The fraction of an estimated count is kept or lost like one more read."""
    kept = np.empty_like(amounts)
    for span in spans(len(amounts), 1):
        kept[span] = rng.binomial(amounts[span].astype(np.int64), keep[span])
    if not is_whole(amounts):
        kept += amounts % 1 * (rng.random(len(amounts)) < keep)
    return kept
