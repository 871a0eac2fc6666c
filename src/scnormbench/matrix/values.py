"""The interface through which every matrix is read, and its general forms.

A form is a dataclass of arrays, numbers and other forms. That is all `methods.storage` needs to
keep it compact on disk.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import psutil
from scipy import sparse

from scnormbench.arrays import ALL, Floats, Ints, Selection
from scnormbench.errors import NotApplicable
from scnormbench.matrix.csr import Csr

BLOCK_ENTRIES = 1_000_000
# Genes of a matrix on disk are brought into memory in batches of about so many values.
BATCH_ENTRIES = 50_000_000
# A difference of sums that is smaller than this share of its terms has lost too many digits.
CANCELLED = 1e-6


def spans(length: int, width: int, entries: int | None = None) -> Iterator[slice]:
    """Slices of `length` lines, each of `width` entries, that make blocks of bounded size."""
    step = max(1, (entries or BLOCK_ENTRIES) // max(1, width))
    for start in range(0, length, step):
        yield slice(start, min(start + step, length))


class Values(ABC):
    """A cells × genes matrix that need not exist whole in memory."""

    # Whether a block of many cells costs as much as one of all cells.
    MIXES_CELLS: ClassVar[bool] = False

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @abstractmethod
    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        """A new dense float64 array, which the caller may change."""

    def gene_blocks(self, genes: Ints | None = None) -> Iterator[tuple[slice, Floats]]:
        """All cells by a few genes at a time. Each slice counts within `genes`, if given."""
        number = self.shape[1] if genes is None else len(genes)
        if not self.on_disk:
            for span in spans(number, self.shape[0]):
                yield span, self.block(ALL, span if genes is None else genes[span])
            return
        per_gene = min(self.shape[0], self.on_disk // max(1, number))
        for batch in spans(number, per_gene, BATCH_ENTRIES):
            part = self.take(ALL, batch if genes is None else genes[batch]).loaded()
            for span, block in part.gene_blocks():
                yield slice(batch.start + span.start, batch.start + span.stop), block

    def cell_blocks(self) -> Iterator[tuple[slice, Floats]]:
        for span in spans(*self.shape):
            yield span, self.block(span, ALL)

    def times(self, right: Floats) -> Floats:
        """The product with a genes × k matrix."""
        product = np.empty((self.shape[0], *right.shape[1:]))
        for span, block in self.cell_blocks():
            product[span] = block @ right
        return product

    def transposed_times(self, left: Floats) -> Floats:
        """The product of the transpose with a cells × k matrix."""
        product = np.empty((self.shape[1], *left.shape[1:]))
        for span, block in self.gene_blocks():
            product[span] = block.T @ left
        return product

    def moments(self, left: Floats) -> tuple[Floats, Floats]:
        """`transposed_times(left)` and each gene's sum of squares: all that a regression needs."""
        products, squares = np.empty((self.shape[1], left.shape[1])), np.empty(self.shape[1])
        for span, block in self.gene_blocks():
            products[span], squares[span] = block.T @ left, np.einsum("ij,ij->j", block, block)
        return products, squares

    def whole(self) -> Floats | sparse.csr_matrix:
        """All values: sparse if the form is, else dense."""
        dense = self._room_for_all()
        for span, block in self.cell_blocks():
            dense[span] = block
        return dense

    def _room_for_all(self) -> Floats:
        if (size := 8 * self.shape[0] * self.shape[1]) > psutil.virtual_memory().total:
            raise NotApplicable(
                f"these values are dense and would take {size / 1e9:.0f} GB, more memory than this "
                "machine has; choose fewer cells or genes, or a method with sparse values"
            )
        return np.empty(self.shape)

    def take(self, cells: Selection = ALL, genes: Selection = ALL) -> "Values":
        """Some cells and genes, in as compact a form."""
        return Reindexed(self, np.arange(self.shape[0])[cells], np.arange(self.shape[1])[genes])

    def for_products(self) -> "Values":
        """A form whose products cost no more than the non-zeros, if one comes close enough."""
        return self

    @property
    def has_quick_products(self) -> bool:
        """Whether a product costs far less than a pass over all the entries."""
        return False

    def sparse_and_low_rank(self) -> "SparseAndLowRank | None":
        """The values as a sparse matrix in memory plus a product of cell and gene terms."""
        return None

    @property
    def on_disk(self) -> int:
        """The number of values that are read from a file whenever they are needed."""
        return sum(part.on_disk for part in self._parts().values())

    def loaded(self) -> "Values":
        """The same values with every sparse part computed and held in memory."""
        return self._with(**{name: part.loaded() for name, part in self._parts().items()})

    def __getstate__(self) -> dict[str, Any]:
        """Without what was only cached."""
        return {name: getattr(self, name) for name in getattr(self, "__dataclass_fields__", ())}

    def _parts(self) -> dict[str, "Values"]:
        held = self.__getstate__()
        return {name: part for name, part in held.items() if isinstance(part, Values)}

    def _with(self, **changes: Any) -> Self:
        is_same = all(getattr(self, name) is new for name, new in changes.items())
        return self if is_same else replace(self, **changes)  # type: ignore[type-var]


class Stored(Values):
    """Values held as they are, in a CSR or a dense matrix."""

    def __init__(self, matrix: sparse.csr_matrix) -> None:
        self.matrix = matrix.tocsr() if sparse.issparse(matrix) else matrix

    def __reduce__(self) -> tuple[Any, ...]:
        return Stored, (self.matrix,)

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.matrix)

    @property
    def has_quick_products(self) -> bool:
        return self.is_sparse

    @property
    def csr(self) -> Csr:
        """The arrays of sparse values, in their narrowest types."""
        return Csr.of(self.matrix)

    @cached_property
    def by_gene(self) -> sparse.csc_matrix:
        return sparse.csc_matrix(self.matrix)

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        if not self.is_sparse:
            return np.array(self.matrix[cells][:, genes], dtype=np.float64)
        is_by_gene = cells is ALL and genes is not ALL
        part = self.by_gene[:, genes] if is_by_gene else self.take(cells, genes).matrix
        return part.toarray().astype(np.float64, copy=False)

    def row_spans(self) -> Iterator[slice]:
        """A quarter of the usual size keeps a block and its temporaries in the CPU's cache."""
        return spans(self.shape[0], 4 * len(self.csr.data) // max(1, self.shape[0]))

    def row_blocks(self) -> Iterator[tuple[slice, sparse.csr_matrix]]:
        """A sparse matrix, a few cells at a time. The caller must not change a block."""
        csr = self.csr
        for span in self.row_spans():
            yield span, self._like(csr.rows(span)).matrix

    def times(self, right: Floats) -> Floats:
        return self.csr.times(right) if self.is_sparse else self.matrix @ right

    def transposed_times(self, left: Floats) -> Floats:
        return self.csr.transposed_times(left) if self.is_sparse else (left.T @ self.matrix).T

    def moments(self, left: Floats) -> tuple[Floats, Floats]:
        if self.is_sparse:
            return self.transposed_times(left), self.csr.column_squares()
        squares = np.einsum("ij,ij->j", self.matrix, self.matrix, dtype=np.float64)
        return self.transposed_times(left), squares

    def whole(self) -> Floats | sparse.csr_matrix:
        return self.matrix.copy()

    def loaded(self) -> Self:
        return self

    def sparse_and_low_rank(self) -> "SparseAndLowRank | None":
        by_cell, by_gene = (np.empty((side, 0)) for side in self.shape)
        return (self, by_cell, by_gene) if self.is_sparse else None

    def take(self, cells: Selection = ALL, genes: Selection = ALL) -> "Stored":
        rows, columns = np.arange(self.shape[0])[cells], np.arange(self.shape[1])[genes]
        if is_all(rows, self.shape[0]) and is_all(columns, self.shape[1]):
            return self
        if not self.is_sparse:
            return Stored(self.matrix[np.ix_(rows, columns)])
        ascending, places = np.unique(columns, return_inverse=True)
        part = self._like(self.csr.take(rows, ascending))
        if is_all(places, len(ascending)):
            return part
        reordered = part.matrix[:, places]
        reordered.sort_indices()
        return Stored(reordered)

    def _like(self, part: Csr) -> "Stored":
        return Stored(part.matrix())


class Packed(Stored):
    """Counts and their genes in 16 bits each. `matrix` takes three times the room, if asked for."""

    is_sparse = True

    def __init__(self, csr: Csr) -> None:
        self._csr = csr

    def __reduce__(self) -> tuple[Any, ...]:
        return Packed, (self._csr,)

    @property
    def shape(self) -> tuple[int, int]:
        return self._csr.height, self._csr.width

    @property
    def csr(self) -> Csr:
        return self._csr

    @cached_property
    def matrix(self) -> sparse.csr_matrix:  # type: ignore[override]
        return self.whole()

    @cached_property
    def by_gene(self) -> sparse.csc_matrix:
        by_gene = self._csr.matrix().tocsc()
        # SciPy's own conversion would copy the indices too.
        by_gene.data = by_gene.data.astype(np.float64)
        return by_gene

    def whole(self) -> sparse.csr_matrix:
        return self._csr.with_data(self._csr.data.astype(np.float64)).matrix()

    def _like(self, part: Csr) -> Stored:
        return Packed(part)


# `first + second @ third.T`
SparseAndLowRank = tuple[Stored, Floats, Floats]


@dataclass(frozen=True, eq=False)
class Entrywise(Values):
    """A form in which an entry follows from that of `base` and from terms of its cell and gene."""

    base: Values
    # The fields that have a row for each cell, and for each gene.
    BY_CELL: ClassVar[tuple[str, ...]] = ()
    BY_GENE: ClassVar[tuple[str, ...]] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return self.base.shape

    def take(self, cells: Selection = ALL, genes: Selection = ALL) -> Self:
        terms = {name: getattr(self, name)[cells] for name in self.BY_CELL}
        terms |= {name: getattr(self, name)[genes] for name in self.BY_GENE}
        return self._with(base=self.base.take(cells, genes), **terms)


@dataclass(frozen=True, eq=False)
class Added(Entrywise):
    """`base` plus a matrix of fitted terms."""

    @property
    def has_quick_products(self) -> bool:
        return self.base.has_quick_products

    @abstractmethod
    def factors(self) -> tuple[Floats, Floats]:
        """Cell and gene terms whose product is what is added."""

    def sparse_and_low_rank(self) -> SparseAndLowRank | None:
        if (parts := self.base.sparse_and_low_rank()) is None:
            return None
        by_cell, by_gene = map(np.hstack, zip(parts[1:], self.factors(), strict=True))
        return parts[0], by_cell, by_gene

    def mend_cancelled(self, squares: Floats, terms: Floats) -> Floats:
        """Sums of squares, taken again from the entries where their `terms` nearly cancel."""
        doubtful = np.flatnonzero(squares < CANCELLED * terms)
        if len(doubtful):
            part = self.take(ALL, doubtful)
            squares[doubtful] = Values.moments(part, np.empty((self.shape[0], 0)))[1]
        return squares


@dataclass(frozen=True, eq=False)
class Shifted(Added):
    """`base + cell_terms @ gene_terms.T`: centring or regression that leaves `base` sparse."""

    cell_terms: Floats
    gene_terms: Floats
    BY_CELL, BY_GENE = ("cell_terms",), ("gene_terms",)

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        block = self.base.block(cells, genes)
        by_cell, by_gene = self.cell_terms[cells], self.gene_terms[genes]
        # In the block's own order: adding across orders takes several times as long.
        block += by_cell @ by_gene.T if block.flags.c_contiguous else (by_gene @ by_cell.T).T
        return block

    def factors(self) -> tuple[Floats, Floats]:
        return self.cell_terms, self.gene_terms

    def times(self, right: Floats) -> Floats:
        return self.base.times(right) + self.cell_terms @ (self.gene_terms.T @ right)

    def transposed_times(self, left: Floats) -> Floats:
        return self.base.transposed_times(left) + self.gene_terms @ (self.cell_terms.T @ left)

    def moments(self, left: Floats) -> tuple[Floats, Floats]:
        cell_terms, gene_terms = self.cell_terms, self.gene_terms
        products, squares = self.base.moments(np.hstack([left, cell_terms]))
        products, crossed = np.hsplit(products, [left.shape[1]])
        terms = squares + (gene_terms @ (cell_terms.T @ cell_terms) * gene_terms).sum(axis=1)
        squares = self.mend_cancelled(terms + 2 * (crossed * gene_terms).sum(axis=1), terms)
        return products + gene_terms @ (cell_terms.T @ left), squares

    def for_products(self) -> Values:
        return self._with(base=self.base.for_products())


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

    def take(self, cells: Selection = ALL, genes: Selection = ALL) -> Values:
        return reindex(self.base, self.cells[cells], self.genes[genes])

    def whole(self) -> Floats | sparse.csr_matrix:
        if not hasattr(self.base, "row_blocks"):
            return super().whole()
        held: sparse.csr_matrix = self.base.take(self.cells[self.cells >= 0], self.genes).whole()
        bounds = held.indptr[np.append(0, np.cumsum(self.cells >= 0))]
        return sparse.csr_matrix((held.data, held.indices, bounds), self.shape)


def reindex(values: Values, cells: Ints, genes: Ints) -> Values:
    """As `take`, with a row of zeros for a cell at position -1."""
    if (cells >= 0).all():
        return values.take(cells, genes)
    if isinstance(values, Stored):
        present = sparse.diags((cells >= 0).astype(np.float64), format="csr")
        return Stored(present @ values.take(cells, genes).matrix)
    if is_all(genes, values.shape[1]):
        return Reindexed(values, cells, genes)
    return Reindexed(values.take(ALL, genes), cells, np.arange(len(genes)))


def is_all(chosen: Selection, length: int) -> bool:
    if isinstance(chosen, slice):
        return chosen.indices(length) == (0, length, 1)
    return len(chosen) == length and np.array_equal(np.arange(length)[chosen], np.arange(length))


def centre_cells(values: Values) -> Shifted:
    """Each cell less its mean over all genes."""
    ones = np.ones((values.shape[1], 1))
    return Shifted(values, -values.times(ones) / len(ones), ones)


def project_out(values: Values, basis: Floats) -> Shifted:
    """Each gene less its projection on orthonormal columns."""
    return Shifted(values, basis, -values.transposed_times(basis))
