"""The two walks of Ahlmann-Eltze and Huber (2023): counts with a known neighbourhood structure."""

import numpy as np
from scipy import sparse

from scnormbench.arrays import Floats
from scnormbench.matrix.values import spans

BRANCH_EVERY = 13
JITTER, BRANCH_END_SPREAD = 0.1, 5.0
MEAN_VARIANCE = 2.0
OVERDISPERSION = 0.01


def random_walk(rng: np.random.Generator, n_cells: int, n_genes: int) -> Floats:
    """Each cell is a unit step from the one before; every 13th steps from any earlier cell."""
    positions = rng.standard_normal((n_cells, n_genes), dtype=np.float32)
    for cell in range(1, n_cells):
        parent = rng.integers(cell) if (cell + 1) % BRANCH_EVERY == 0 else cell - 1
        positions[cell] += positions[parent]
    return positions


def linear_walk(rng: np.random.Generator, n_cells: int, n_genes: int, branch_cells: int) -> Floats:
    """Cells evenly spaced along straight branches. Each later branch starts at an earlier cell."""
    # A small data set still spans a whole branch; a part of one would be mostly jitter.
    branch_cells = min(branch_cells, n_cells)
    positions = rng.standard_normal((n_cells, n_genes), dtype=np.float32)
    positions *= JITTER
    for first in range(0, n_cells, branch_cells):
        if first == 0:
            start, end = rng.standard_normal((2, n_genes))
        else:
            start = rng.normal(positions[rng.integers(first)], JITTER)
            end = rng.normal(0, BRANCH_END_SPREAD, n_genes)
        branch = positions[first : first + branch_cells]
        branch += start + np.outer(np.arange(len(branch)) / branch_cells, end - start)
    return positions


def walk_counts(
    rng: np.random.Generator, positions: Floats, depths: Floats, shares: Floats
) -> tuple[sparse.csr_matrix, Floats]:
    """Counts, and their true log fold changes: the positions, with a random variance by gene.

    A cell's expected count of a gene is near its depth times the gene's share.
    """
    variances = rng.exponential(MEAN_VARIANCE, len(shares))
    truth = positions - positions.mean(axis=0)
    truth *= np.sqrt(variances) / truth.std(axis=0)
    parts = []
    for cells in spans(*truth.shape):
        means = np.outer(depths[cells], shares) * np.exp(truth[cells] - variances / 2)
        rates = rng.gamma(1 / OVERDISPERSION, means * OVERDISPERSION)
        parts.append(sparse.csr_matrix(rng.poisson(rates)))
    return sparse.vstack(parts, format="csr"), truth
