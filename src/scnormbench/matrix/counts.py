"""Raw counts as methods and tests see them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import ALL, Floats, Ints, Selection
from scnormbench.errors import InputError
from scnormbench.matrix import large, parts
from scnormbench.matrix.csr import Csr
from scnormbench.matrix.on_disk import FileRows
from scnormbench.matrix.streamed import Mapped, Scaled, at_entries, settled, with_values
from scnormbench.matrix.validation import check_counts_in_blocks
from scnormbench.matrix.values import Packed, Stored

# A backed matrix with more values than this stays on disk.
HELD_ENTRIES = 40_000_000
# The cell column with whole totals, where the matrix holds only some of the genes.
DEPTH_COLUMN = "whole_depth"


@dataclass(frozen=True, eq=False)
class Counts:
    """Cells × genes, float64 CSR with sorted indices and no stored zeros.

    `source` may be on disk: `matrix` and `values` then load all of it, and nothing else here does.
    `depth` and `detected` describe the whole cell, so they survive a choice of genes.
    """

    source: Stored | FileRows
    obs: pd.DataFrame
    var: pd.DataFrame
    depth: Floats
    detected: Floats

    @classmethod
    def from_anndata(cls, data: AnnData, depth: Floats | None = None) -> "Counts":
        source: Stored | FileRows
        if stays_on_disk(data):
            source = FileRows.of(data.X.group)
            totals, detected, _ = check_counts_in_blocks(
                source, data.shape, str(data.filename or "X")
            )
        else:
            source, totals = _own_copy(sparse.csr_matrix(held_matrix(data)))
            detected = np.diff(source.csr.bounds)
        depth = totals if depth is None else depth
        return cls(source, data.obs.copy(), data.var.copy(), depth, detected.astype(np.float64))

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape

    @cached_property
    def values(self) -> Stored:
        return self.source if isinstance(self.source, Stored) else self.source.loaded()

    @property
    def matrix(self) -> sparse.csr_matrix:
        return self.values.matrix

    @cached_property
    def gene_totals(self) -> Floats:
        return parts.gene_totals(self.source)

    @cached_property
    def gene_means(self) -> Floats:
        return self.gene_totals / self.shape[0]

    @cached_property
    def gene_variances(self) -> Floats:
        """Divided by the number of cells."""
        squares = self.source.moments(np.empty((self.shape[0], 0)))[1]
        return np.maximum(squares / self.shape[0] - self.gene_means**2, 0)

    @cached_property
    def detecting_cells(self) -> Floats:
        return parts.detecting_cells(self.source)

    @cached_property
    def detection_rates(self) -> Floats:
        return self.detecting_cells / self.shape[0]

    def gene_batches(self, genes: Ints) -> list[Ints]:
        """Positions within `genes`, in runs that `by_gene` can hold."""
        places = np.arange(len(genes))
        if not self._is_large:
            return [places]
        batches = np.cumsum(self.detecting_cells[genes]) // large.SPILLED_ENTRIES
        return np.split(places, np.flatnonzero(np.diff(batches)) + 1)

    def by_gene(self, genes: Ints) -> tuple[sparse.csc_matrix, Ints]:
        """A matrix with at least these genes, and their columns in it."""
        if not self._is_large:
            return self.values.by_gene, genes
        ascending, columns = np.unique(genes, return_inverse=True)
        return self.source.take(ALL, ascending).loaded().by_gene, columns

    @property
    def _is_large(self) -> bool:
        return isinstance(self.source, FileRows) and self.source.is_large

    def subset(self, cells: Selection = ALL, genes: Selection = ALL) -> "Counts":
        source = self.source.take(cells, genes)
        obs, var = self.obs.iloc[cells], self.var.iloc[genes]
        return Counts(source, obs, var, self.depth[cells], self.detected[cells])

    def scaled(self, divisors: Floats, total: float = 1.0, *, log: bool) -> Stored | Mapped:
        """`total · counts / divisors`, or the log1p of that."""
        divisors = np.asarray(divisors, np.float64)
        return settled(Scaled(self.source, divisors, total, np.log1p if log else None))

    def transformed(self, function: np.ufunc) -> Stored | Mapped:
        """`function` of the non-zero counts."""
        return settled(Scaled(self.source, np.ones(self.shape[0]), then=function))

    def exported(self) -> sparse.csr_matrix:
        """A copy for the user: in single precision, as scanpy holds counts, if they are small."""
        if not isinstance(self.source, Packed):
            return self.source.whole()
        return self.source.csr.with_data(self.source.csr.data.astype(np.float32)).matrix()

    def with_data(self, data: Floats) -> sparse.csr_matrix:
        """A matrix with the same non-zero pattern and other values."""
        return with_values(self.matrix, data)

    def divided(self, by_cell: Floats) -> sparse.csr_matrix:
        return self.with_data(self.matrix.data / at_entries(self.matrix, by_cell))


def _own_copy(given: sparse.csr_matrix) -> tuple[Stored, Floats]:
    """Also the cells' totals."""
    if not (packed := Csr.of(given).packed()):
        arrays = given.data.astype(np.float64), given.indices.copy(), given.indptr.copy()
        matrix = sparse.csr_matrix(arrays, given.shape)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        if not (packed := Csr.of(matrix).packed()):
            return Stored(matrix), row_sums(matrix)
    return Packed(packed[0]), packed[1]


def stays_on_disk(data: AnnData) -> bool:
    return parts.is_on_disk(data) and len(data.X.group["data"]) > HELD_ENTRIES


def held_matrix(data: AnnData) -> Floats | sparse.csr_matrix:
    """`X` in memory, without the rest of a backed file."""
    matrix = data.X[:] if (data.isbacked and not data.is_view) or parts.is_on_disk(data) else data.X
    if matrix.dtype == object or matrix.dtype == np.float16 or not matrix.dtype.isnative:
        try:
            return matrix.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"the matrix must hold numbers: {error}") from error
    return matrix


def row_sums(matrix: sparse.csr_matrix) -> Floats:
    if sparse.isspmatrix_csr(matrix) and matrix.nnz > HELD_ENTRIES:
        # SciPy would first copy all values to 64 bits.
        return Csr.of(matrix).times(np.ones(matrix.shape[1]))
    return np.asarray(matrix.sum(axis=1, dtype=np.float64)).ravel()


def as_counts(data: AnnData) -> Counts:
    """The matrix as a method gets it, with the cells' whole depths where they are known."""
    depth = data.obs[DEPTH_COLUMN].to_numpy() if DEPTH_COLUMN in data.obs else None
    return Counts.from_anndata(data, depth)
