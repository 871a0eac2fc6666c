"""Losing reads at random, as shallower sequencing would."""

from collections.abc import Callable

import numpy as np
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import ALL, Floats
from scnormbench.matrix.counts import DEPTH_COLUMN, row_sums
from scnormbench.matrix.csr import Csr
from scnormbench.matrix.on_disk import FileRows
from scnormbench.matrix.parts import cell_totals, rows_of, spilled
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
    return thin_blocks(counts, lambda *_: keep, rng)


def thin_blocks(
    counts: AnnData, keep: Callable[[slice, Csr], Floats], rng: np.random.Generator
) -> AnnData:
    """As `thin_entries`, where `keep` serves some cells at a time. The counts may be on disk."""

    def thinned(cells: slice, block: Csr) -> sparse.csr_matrix:
        kept = _binomial(block.data, np.broadcast_to(keep(cells, block), len(block.data)), rng)
        matrix = block.with_data(kept).matrix(own_indices=True)
        matrix.eliminate_zeros()
        return matrix

    rows, obs, var = rows_of(counts), counts.obs.copy(), counts.var.copy()
    if isinstance(rows, FileRows):
        blocks = (Csr.of(thinned(*block)) for block in rows.csr_blocks())
        left = spilled(AnnData(obs=obs, var=var), blocks, rows.narrowest_type)
    else:
        left = AnnData(thinned(ALL, rows.csr), obs, var)
    if DEPTH_COLUMN in obs:
        left.obs[DEPTH_COLUMN] -= cell_totals(rows) - cell_totals(rows_of(left))
    return left


def _binomial(amounts: Floats, keep: Floats, rng: np.random.Generator) -> Floats:
    """The fraction of an estimated count is kept or lost like one more read."""
    kept = np.empty_like(amounts)
    for span in spans(len(amounts), 1):
        kept[span] = rng.binomial(amounts[span].astype(np.int64), keep[span])
    if not is_whole(amounts):
        kept += amounts % 1 * (rng.random(len(amounts)) < keep)
    return kept
