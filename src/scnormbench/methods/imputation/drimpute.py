"""DrImpute: a zero becomes the gene's mean in the cell's cluster, averaged over clusterings."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from scnormbench.arrays import ALL, Floats, Ints, Selection
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.pca import principal_components
from scnormbench.matrix.values import Stored, Values, centre_cells
from scnormbench.methods.imputation.common import per_million
from scnormbench.methods.imputation.kmeans import best_clustering
from scnormbench.seeds import random_stream

COMPONENTS_PER_CELL = 0.05
MAX_COMPONENTS = 100


@dataclass(frozen=True, eq=False)
class ClusterFilled(Values):
    """`ln(1 + cell_scale · (exp(z) - 1))`; z is `logs`, with `membership @ means` for its zeros."""

    logs: Values
    membership: sparse.csr_matrix
    means: Floats
    cell_scale: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.logs.shape

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        logs = self.logs.block(cells, genes)
        filled = np.where(logs == 0, self.membership[cells] @ self.means[:, genes], logs)
        return np.log1p(self.cell_scale[cells, None] * np.expm1(filled))


def drimpute(counts: Counts, cluster_numbers: range, starts: int, seed: int) -> ClusterFilled:
    logs = counts.matrix.log1p()
    clusterings = []
    for name, matrix in [("spearman", _ranks_above_zero(counts)), ("pearson", logs)]:
        coordinates = cell_coordinates(matrix)
        for number in cluster_numbers:
            rng = random_stream(seed, name, number)
            clusterings.append(best_clustering(coordinates, number, starts, rng))
    return fill_zeros(counts, clusterings)


def fill_zeros(counts: Counts, clusterings: list[Ints]) -> ClusterFilled:
    """Impute `ln(1 + counts)`, and give the result as `ln(1 + CPM)`."""
    logs = counts.matrix.log1p()
    members = sparse.csr_matrix(np.hstack([np.eye(c.max() + 1)[c] for c in clusterings]))
    means = (members.T @ logs).toarray() / np.asarray(members.sum(axis=0)).T
    filled = ClusterFilled(Stored(logs), members / len(clusterings), means, np.ones(logs.shape[0]))
    totals = np.concatenate([np.expm1(block).sum(axis=1) for _, block in filled.cell_blocks()])
    return replace(filled, cell_scale=per_million(counts, totals))


def cell_coordinates(matrix: sparse.csr_matrix) -> Floats:
    """The leading loadings of the cells' correlation distances, with columns standardized."""
    n_cells = matrix.shape[0]
    similar = np.zeros((n_cells, n_cells))
    for _, block in centre_cells(Stored(matrix)).gene_blocks():
        similar += block @ block.T
    # A cell with one value for all genes has no correlations; they count as 0.
    norms = np.sqrt(np.where(similar.diagonal() > 1e-18, similar.diagonal(), np.inf))
    similar /= np.outer(norms, norms)
    np.fill_diagonal(similar, 1)
    spread = similar.std(axis=0)
    if spread.min() < 1e-12:
        raise NotApplicable("all cells are perfectly correlated, so there is nothing to cluster")
    similar /= spread
    number = min(round(COMPONENTS_PER_CELL * n_cells), MAX_COMPONENTS)
    # Centred, 1 - correlation differs from the correlation only in sign.
    return principal_components(Stored(similar), number).loadings


def _ranks_above_zero(counts: Counts) -> sparse.csr_matrix:
    """Average ranks within each cell, less the rank of its zeros, which keeps them sparse."""
    detected = np.diff(counts.matrix.indptr)
    cells = np.repeat(np.arange(counts.shape[0]), detected)
    ranks = pd.Series(counts.matrix.data).groupby(cells).rank().to_numpy()
    return counts.with_data(ranks + (counts.shape[1] - detected[cells] - 1) / 2)
