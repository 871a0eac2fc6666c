"""The interface through which every matrix is read, and its general forms.

A form is a dataclass of arrays, numbers and other forms. That is all `methods.storage` needs to
keep it compact on disk.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from scnormbench.arrays import ALL, Floats, Ints, Selection

BLOCK_ENTRIES = 1_000_000


def spans(length: int, width: int) -> Iterator[slice]:
    """Slices of `length` lines, each of `width` entries, that make blocks of bounded size."""
    step = max(1, BLOCK_ENTRIES // max(1, width))
    for start in range(0, length, step):
        yield slice(start, min(start + step, length))


class Values(ABC):
    """A cells × genes matrix that need not exist whole in memory."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @abstractmethod
    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        """A new dense float64 array, which the caller may change."""

    def gene_blocks(self, genes: Ints | None = None) -> Iterator[tuple[slice, Floats]]:
        """All cells by a few genes at a time. Each slice counts within `genes`, if given."""
        for span in spans(self.shape[1] if genes is None else len(genes), self.shape[0]):
            yield span, self.block(ALL, span if genes is None else genes[span])

    def cell_blocks(self) -> Iterator[tuple[slice, Floats]]:
        for span in spans(*self.shape):
            yield span, self.block(span, ALL)

    def times(self, right: Floats) -> Floats:
        """The product with a genes × k matrix."""
        return np.concatenate([block @ right for _, block in self.cell_blocks()])

    def transposed_times(self, left: Floats) -> Floats:
        """The product of the transpose with a cells × k matrix."""
        return np.concatenate([block.T @ left for _, block in self.gene_blocks()])

    def whole(self) -> Floats | sparse.csr_matrix:
        """All values: sparse if the form is, else dense."""
        dense = np.empty(self.shape)
        for span, block in self.cell_blocks():
            dense[span] = block
        return dense


@dataclass(frozen=True, eq=False)
class Stored(Values):
    """Values held as they are, in a CSR or a dense matrix."""

    matrix: sparse.csr_matrix

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    @cached_property
    def by_gene(self) -> sparse.csc_matrix:
        return sparse.csc_matrix(self.matrix)

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        if not sparse.issparse(self.matrix):
            return np.array(self.matrix[cells][:, genes], dtype=np.float64)
        part = self.by_gene[:, genes] if cells is ALL else self.matrix[cells][:, genes]
        return part.toarray().astype(np.float64, copy=False)

    def times(self, right: Floats) -> Floats:
        return self.matrix @ right

    def transposed_times(self, left: Floats) -> Floats:
        return self.matrix.T @ left

    def whole(self) -> Floats | sparse.csr_matrix:
        return self.matrix.copy()


@dataclass(frozen=True, eq=False)
class Shifted(Values):
    """`base + cell_terms @ gene_terms.T`: centring or regression that leaves `base` sparse."""

    base: Values
    cell_terms: Floats
    gene_terms: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.base.shape

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        return self.base.block(cells, genes) + self.cell_terms[cells] @ self.gene_terms[genes].T

    def times(self, right: Floats) -> Floats:
        return self.base.times(right) + self.cell_terms @ (self.gene_terms.T @ right)

    def transposed_times(self, left: Floats) -> Floats:
        return self.base.transposed_times(left) + self.gene_terms @ (self.cell_terms.T @ left)


@dataclass(frozen=True, eq=False)
class Reindexed(Values):
    """Chosen cells and genes of `base`. A cell at position -1 is a row of zeros."""

    base: Values
    cells: Ints
    genes: Ints

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.cells), len(self.genes)

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        rows = self.cells[cells]
        if cells is ALL:
            block = self.base.block(ALL, self.genes[genes])[rows]
        else:
            block = self.base.block(rows, self.genes[genes])
        block[rows < 0] = 0
        return block


def reindex(values: Values, cells: Ints, genes: Ints) -> Values:
    """As `Reindexed`, but a sparse matrix stays one."""
    if isinstance(values, Stored) and sparse.issparse(values.matrix):
        present = sparse.diags((cells >= 0).astype(np.float64))
        return Stored((present @ values.matrix[cells][:, genes]).tocsr())
    return Reindexed(values, cells, genes)


def centre_cells(values: Values) -> Shifted:
    """Each cell less its mean over all genes."""
    ones = np.ones((values.shape[1], 1))
    return Shifted(values, -values.times(ones) / len(ones), ones)


def project_out(values: Values, basis: Floats) -> Shifted:
    """Each gene less its projection on orthonormal columns."""
    return Shifted(values, basis, -values.transposed_times(basis))
