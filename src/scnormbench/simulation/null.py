"""Normalisr's synthetic null: counts like a template's, with no link between genes or to depth."""

import numpy as np
from scipy import sparse

from scnormbench.arrays import Floats
from scnormbench.matrix.values import spans


def synthetic_null(
    rng: np.random.Generator,
    depths: Floats,
    gene_totals: Floats,
    *,
    n_cells: int,
    n_genes: int,
    sigma: float,
) -> tuple[sparse.csr_matrix, Floats]:
    """Counts, and the log of the true share of each gene in each cell.

    Depths and gene shares are drawn from the template's. Every entry has its own log-normal
    noise with standard deviation `sigma`.
    """
    totals = np.rint(rng.choice(depths, n_cells) * n_genes / len(gene_totals)).astype(np.int64)
    abundance = rng.choice(gene_totals, n_genes)
    log_shares = np.empty((n_cells, n_genes), dtype=np.float32)
    parts = []
    for cells in spans(n_cells, n_genes):
        shares = abundance * rng.lognormal(0, sigma, log_shares[cells].shape)
        shares /= shares.sum(axis=1, keepdims=True)
        log_shares[cells] = np.log(shares)
        parts.append(sparse.csr_matrix(rng.multinomial(totals[cells], shares)))
    return sparse.vstack(parts, format="csr"), log_shares
