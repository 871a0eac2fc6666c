"""Sparse matrices that are read or computed a few cells at a time, whenever they are needed."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from scnormbench.arrays import ALL, Floats, Ints, Selection
from scnormbench.matrix.csr import Csr
from scnormbench.matrix.values import Entrywise, Stored, Values

# A cell's table of values ends at this count, or sooner if the cell has few genes.
MOST_TABULATED = 32


class Streamed(Values):
    @abstractmethod
    def row_blocks(self) -> Iterator[tuple[slice, sparse.csr_matrix]]:
        """All cells in order, as float64. The caller must not change a block."""

    def csr_blocks(self) -> Iterator[tuple[slice, Csr]]:
        return ((span, Csr.of(block)) for span, block in self.row_blocks())

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        return self.take(cells, genes).whole().toarray()  # type: ignore[union-attr]

    def times(self, right: Floats) -> Floats:
        product = np.empty((self.shape[0], *right.shape[1:]))
        for span, block in self.csr_blocks():
            product[span] = block.times(right)
        return product

    def transposed_times(self, left: Floats) -> Floats:
        products = (block.transposed_times(left[span]) for span, block in self.csr_blocks())
        return sum(products, np.zeros((self.shape[1], *left.shape[1:])))

    def moments(self, left: Floats) -> tuple[Floats, Floats]:
        products, squares = np.zeros((self.shape[1], left.shape[1])), np.zeros(self.shape[1])
        for span, block in self.csr_blocks():
            products += block.transposed_times(left[span])
            squares += block.column_squares()
        return products, squares

    def loaded(self) -> Stored:
        return Stored(self.whole())


@dataclass(frozen=True, eq=False)
class Mapped(Entrywise, Streamed):
    """The non-zero pattern of a sparse `base`, with other values."""

    base: Stored | Streamed

    @abstractmethod
    def fill(self, block: Csr, cells: slice, values: Floats) -> None:
        """Write the new values for the stored ones of a block of `base`, of any number type.

        `values` may be the block's own `data`.
        """

    def row_blocks(self) -> Iterator[tuple[slice, sparse.csr_matrix]]:
        for span, block in csr_blocks(self.base):
            self.fill(block, span, values := np.empty(len(block.data)))
            yield span, block.with_data(values).matrix()

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        if cells is ALL and not self.on_disk:
            return self._held.block(cells, genes)
        return super().block(cells, genes)

    @cached_property
    def _held(self) -> Stored:
        """Each block of genes would otherwise take a pass over all the entries."""
        return self.loaded()

    def whole(self) -> sparse.csr_matrix:
        # The indices may be those of counts in memory.
        return self._computed().matrix(own_indices=not self.on_disk)

    def loaded(self) -> Stored:
        return Stored(self._computed().matrix())

    def _computed(self) -> Csr:
        base = self.base.loaded()
        assert isinstance(base, Stored)
        csr = base.csr
        # Values that were loaded only for this can be written over.
        is_spare = base is not self.base and csr.data.dtype == np.float64
        values = csr.data if is_spare else np.empty(len(csr.data))
        for span, block in csr_blocks(base):
            self.fill(block, span, values[csr.bounds[span.start] : csr.bounds[span.stop]])
        return csr.with_data(values)


@dataclass(frozen=True, eq=False)
class ByCount(Mapped):
    """A function of the count and the cell. Most counts are small, so a short table serves them."""

    @abstractmethod
    def transform(self, counts: Floats, cells: Ints) -> Floats:
        """The values of `counts` in `cells`. The two arrays broadcast, and must not be changed."""

    def fill(self, block: Csr, cells: slice, values: Floats) -> None:
        rows, sample = np.arange(cells.start, cells.stop), block.data[:: 1 + len(values) // 256]
        small = np.arange(1.0, 2 + min(MOST_TABULATED - 1, len(values) // len(rows) // 4))
        if 4 * np.count_nonzero((sample > small[-1]) | (sample % 1 != 0)) > len(sample):
            values[:] = self.transform(block.data.astype(np.float64), at_entries(block, rows))
            return
        table = np.empty((len(rows), len(small)))
        table[:] = self.transform(small, rows[:, None])
        others = block.look_up(table, values)
        rows = np.repeat(rows, np.diff(others.searchsorted(block.bounds)))
        values[others] = self.transform(block.data[others].astype(np.float64), rows)


@dataclass(frozen=True, eq=False)
class Scaled(ByCount):
    """`then(total · base / divisors)`, where `then` is a ufunc that keeps zeros, or None."""

    divisors: Floats
    total: float = 1.0
    then: np.ufunc | None = None
    BY_CELL = ("divisors",)

    def transform(self, counts: Floats, cells: Ints) -> Floats:
        # Dividing first gives equal shares equal values, which rank tests count as ties.
        values = counts / self.divisors[cells]
        values *= self.total
        return self.then(values, out=values) if self.then else values


@dataclass(frozen=True, eq=False)
class ScaledGenes(Mapped):
    """`then(base / divisors)`, with a divisor for each gene."""

    divisors: Floats
    then: np.ufunc | None = None
    BY_GENE = ("divisors",)

    def fill(self, block: Csr, cells: slice, values: Floats) -> None:
        np.divide(block.data, self.divisors.take(block.indices), out=values)
        if self.then:
            self.then(values, out=values)


class Deferred(Stored):
    """Sparse values that are computed when first read, then kept, and stored as their recipe."""

    is_sparse = True

    def __init__(self, recipe: Mapped) -> None:
        self.recipe = recipe

    def __reduce__(self) -> tuple[Any, ...]:
        return Deferred, (self.recipe,)

    @property
    def shape(self) -> tuple[int, int]:
        return self.recipe.shape

    @cached_property
    def matrix(self) -> sparse.csr_matrix:  # type: ignore[override]
        return self.recipe.loaded().matrix

    def whole(self) -> sparse.csr_matrix:
        return self.recipe.whole()

    def take(self, cells: Selection = ALL, genes: Selection = ALL) -> Stored:
        if "matrix" in vars(self):
            return super().take(cells, genes)
        recipe = self.recipe.take(cells, genes)
        return self if recipe.base is self.recipe.base else Deferred(recipe)


def settled(values: Mapped) -> Stored | Mapped:
    """Computed once and kept, unless the counts are too many to be held themselves."""
    return values if values.on_disk else Deferred(values)


def csr_blocks(values: Stored | Streamed) -> Iterator[tuple[slice, Csr]]:
    """As `row_blocks`, with counts left in their narrow types."""
    if isinstance(values, Stored):
        csr = values.csr
        return ((span, csr.rows(span)) for span in values.row_spans())
    return values.csr_blocks()


def with_values(matrix: sparse.csr_matrix, values: Floats) -> sparse.csr_matrix:
    """The same pattern with other values. Zeros among them stay stored."""
    return type(matrix)((values, matrix.indices, matrix.indptr), matrix.shape)


def at_entries(block: Csr | sparse.csr_matrix, by_cell: np.ndarray) -> np.ndarray:
    return np.repeat(by_cell, np.diff(block.bounds if isinstance(block, Csr) else block.indptr))
