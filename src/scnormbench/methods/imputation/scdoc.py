"""scDoc: counts called as dropouts are replaced from the most similar cells."""

import numpy as np
from scipy import sparse

from scnormbench.arrays import Bools, Floats
from scnormbench.matrix.counts import Counts, row_sums
from scnormbench.matrix.values import Stored
from scnormbench.methods.imputation.common import per_million
from scnormbench.methods.imputation.dropouts import find_dropouts
from scnormbench.methods.result import Normalized
from scnormbench.seeds import random_stream

# Quantiles of all similarities: a neighbour must exceed the first, a lone donor the second.
USABLE_QUANTILE, TRUSTED_QUANTILE = 1e-4, 0.9


def scdoc(counts: Counts, neighbours: int, seed: int) -> Normalized:
    dropouts = find_dropouts(counts)
    similarity = weighted_cosines(counts, dropouts)
    imputed = impute(counts, dropouts, similarity, neighbours, random_stream(seed, "scdoc"))
    values = Stored((sparse.diags(per_million(counts, row_sums(imputed))) @ imputed).log1p())
    return Normalized(counts, values, gene_info={"dropout_share": dropouts.mean(axis=0)})


def weighted_cosines(counts: Counts, dropouts: Bools) -> Floats:
    """Of log counts. A gene weighs 1, or its share of dropouts if either cell is one."""
    n_cells = counts.shape[0]
    products, squares = np.zeros((n_cells, n_cells)), np.zeros((n_cells, n_cells))
    for genes, block in counts.values.gene_blocks():
        logs, sound, share = np.log1p(block), ~dropouts[:, genes], dropouts[:, genes].mean(axis=0)
        for part in (logs * np.sqrt(share), logs * sound * np.sqrt(1 - share)):
            products += part @ part.T
        squares += (logs**2 @ share)[:, None] + (logs**2 * sound * (1 - share)) @ sound.T
    products /= np.maximum(np.sqrt(squares * squares.T), np.finfo(float).tiny)
    return products


def impute(
    counts: Counts, dropouts: Bools, similarity: Floats, neighbours: int, rng: np.random.Generator
) -> sparse.csr_matrix:
    """Each gene visits the cells in its own random order; an imputed cell can serve later ones."""
    others = np.where(np.eye(len(similarity), dtype=bool), -1, similarity)
    usable, trusted = np.quantile(others[others >= 0], [USABLE_QUANTILE, TRUSTED_QUANTILE])
    nearest = np.argpartition(-others, neighbours - 1, axis=1)[:, :neighbours]
    closeness = np.take_along_axis(others, nearest, axis=1)
    closeness[closeness <= usable] = 0
    blocks = []
    for genes, block in counts.values.gene_blocks():
        sound = ~dropouts[:, genes]
        for visited in rng.random(block.shape).argsort(axis=0):
            gene = np.flatnonzero(dropouts[visited, np.arange(genes.start, genes.stop)])
            cell = visited[gene]
            weights, values = closeness[cell], block[nearest[cell], gene[:, None]]
            donors = sound[nearest[cell], gene[:, None]] & (weights > 0)
            several, lone = donors.sum(axis=1) > 1, donors.sum(axis=1) == 1
            close = lone & (donors & (weights > trusted)).any(axis=1)
            far = lone & ~close
            filled = block[cell, gene]
            filled[several] = np.average(values[several], axis=1, weights=weights[several])
            filled[close] = values[close][donors[close]]
            filled[far] = np.maximum(1, _ratio_of_medians(values[far], weights[far]))
            block[cell, gene], sound[cell, gene] = filled, several | close
        # The margin keeps a mean of equal counts from being rounded up past them.
        changed = block != counts.values.block(genes=genes)
        blocks.append(sparse.csc_matrix(np.where(changed, np.ceil(block - 1e-9), block)))
    return sparse.hstack(blocks, format="csr")


def _ratio_of_medians(values: Floats, weights: Floats) -> Floats:
    """`median(value · weight) / median(weight)` in each row, over its positive weights."""
    weights = np.where(weights > 0, weights, np.nan)
    rows, usable = np.arange(len(weights)), np.isfinite(weights).sum(axis=1)
    ranked = np.sort([values * weights, weights], axis=2)
    above, below = ranked[:, rows, (usable - 1) // 2] + ranked[:, rows, usable // 2]
    return above / below
