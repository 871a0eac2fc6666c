"""Normalisr's synthetic null: counts like a template's, with no link between genes or to depth."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np
from scipy import sparse

from scnormbench.arrays import Floats, Ints
from scnormbench.matrix.values import spans


def synthetic_null(
    rng: np.random.Generator,
    depths: Floats,
    gene_totals: Floats,
    *,
    n_cells: int,
    n_genes: int,
    sigma: float,
) -> tuple[sparse.csr_matrix, Callable[[Ints], Floats]]:
    """Counts, and a function from genes to the log of their true shares in each cell.

    Depths and gene shares are drawn from the template's. Every entry has its own log-normal
    noise with standard deviation `sigma`.
    """
    totals = np.rint(rng.choice(depths, n_cells) * n_genes / len(gene_totals)).astype(np.int64)
    abundance = rng.choice(gene_totals, n_genes)

    def draw_shares(source: np.random.Generator, cells: slice) -> Floats:
        shares = abundance * source.lognormal(0, sigma, (cells.stop - cells.start, n_genes))
        return shares / shares.sum(axis=1, keepdims=True)

    # The shares of all genes are dense, so keep what is needed to draw them again.
    parts, replays = [], []
    for cells in spans(n_cells, n_genes):
        replays.append((deepcopy(rng), cells))
        counts = rng.multinomial(totals[cells], draw_shares(rng, cells))
        parts.append(sparse.csr_matrix(counts, dtype=np.int32))

    def log_shares(genes: Ints) -> Floats:
        blocks = (draw_shares(*replay)[:, genes] for replay in deepcopy(replays))
        return np.concatenate([np.log(block).astype(np.float32) for block in blocks])

    return sparse.vstack(parts, format="csr"), log_shares
