"""Raw counts as methods and tests see them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import ALL, Floats, Selection
from scnormbench.matrix.values import Stored


@dataclass(frozen=True, eq=False)
class Counts:
    """Cells × genes, float64 CSR with sorted indices and no stored zeros.

    `depth` and `detected` describe the whole cell, so they survive a choice of genes.
    """

    matrix: sparse.csr_matrix
    obs: pd.DataFrame
    var: pd.DataFrame
    depth: Floats
    detected: Floats

    @classmethod
    def from_anndata(cls, data: AnnData, depth: Floats | None = None) -> "Counts":
        matrix = sparse.csr_matrix(data.X, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return cls(
            matrix,
            data.obs.copy(),
            data.var.copy(),
            row_sums(matrix) if depth is None else depth,
            np.diff(matrix.indptr).astype(np.float64),
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    @cached_property
    def values(self) -> Stored:
        return Stored(self.matrix)

    @cached_property
    def gene_totals(self) -> Floats:
        return np.asarray(self.matrix.sum(axis=0)).ravel()

    @cached_property
    def gene_means(self) -> Floats:
        return self.gene_totals / self.shape[0]

    @cached_property
    def gene_variances(self) -> Floats:
        """Divided by the number of cells."""
        squares = np.asarray(self.matrix.power(2).sum(axis=0)).ravel()
        return np.maximum(squares / self.shape[0] - self.gene_means**2, 0)

    @cached_property
    def detection_rates(self) -> Floats:
        """For each gene, the share of cells with a count."""
        return np.bincount(self.matrix.indices, minlength=self.shape[1]) / self.shape[0]

    def subset(self, cells: Selection = ALL, genes: Selection = ALL) -> "Counts":
        matrix = self.matrix[cells][:, genes]
        matrix.sort_indices()
        return Counts(
            matrix,
            self.obs.iloc[cells],
            self.var.iloc[genes],
            self.depth[cells],
            self.detected[cells],
        )

    def with_data(self, data: Floats) -> sparse.csr_matrix:
        """A matrix with the same non-zero pattern and other values."""
        return sparse.csr_matrix((data, self.matrix.indices, self.matrix.indptr), self.shape)

    def divided(self, by_cell: Floats) -> sparse.csr_matrix:
        return self.with_data(self.matrix.data / np.repeat(by_cell, np.diff(self.matrix.indptr)))


def row_sums(matrix: sparse.csr_matrix) -> Floats:
    return np.asarray(matrix.sum(axis=1, dtype=np.float64)).ravel()
