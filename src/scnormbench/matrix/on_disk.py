"""A CSR matrix that stays in its HDF5 file."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from scnormbench.arrays import ALL, Ints, Selection
from scnormbench.matrix import large
from scnormbench.matrix.csr import PACKED, Csr, are_small_counts
from scnormbench.matrix.streamed import Streamed
from scnormbench.matrix.values import Packed, Stored, spans


@dataclass(frozen=True, eq=False)
class FileRows(Streamed):
    """Chosen cells and genes of the CSR matrix in an HDF5 group, which must stay open."""

    group: Any
    pointers: Ints
    cells: Ints
    genes: Ints

    @classmethod
    def of(cls, group: Any) -> Self:
        n_cells, n_genes = group.attrs["shape"]
        return cls(group, group["indptr"][:].astype(np.int64), *map(np.arange, (n_cells, n_genes)))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.cells), len(self.genes)

    @cached_property
    def on_disk(self) -> int:
        return max(1, int((self.pointers[self.cells + 1] - self.pointers[self.cells]).sum()))

    @property
    def is_single(self) -> bool:
        """Whether single precision holds the file's numbers exactly."""
        return np.can_cast(self.group["data"].dtype, np.float32)

    def take(self, cells: Selection = ALL, genes: Selection = ALL) -> Self:
        return self._with(cells=self.cells[cells], genes=self.genes[genes])

    @property
    def is_large(self) -> bool:
        return self.on_disk > large.SPILLED_ENTRIES

    @cached_property
    def narrowest_type(self) -> np.dtype:
        """Of those that hold the file's numbers."""
        data = self.group["data"]
        parts = (are_small_counts(data[span]) for span in spans(len(data), 1))
        return np.dtype(PACKED if data.dtype == PACKED or all(parts) else data.dtype.char)

    def row_blocks(self) -> Iterator[tuple[slice, sparse.csr_matrix]]:
        return ((span, block.matrix) for span, block in self.stored_blocks())

    def csr_blocks(self) -> Iterator[tuple[slice, Csr]]:
        return ((span, block.csr) for span, block in self.stored_blocks())

    def stored_blocks(self) -> Iterator[tuple[slice, Stored]]:
        """A block is `Packed` if all that was read for it are small counts."""
        stored = self.group["data"], self.group["indices"], int(self.group.attrs["shape"][1])
        for span in spans(self.shape[0], self.on_disk // max(1, self.shape[0])):
            wanted, places = np.unique(self.cells[span], return_inverse=True)
            # Reading across a short gap is quicker than asking twice.
            runs = np.split(wanted, np.flatnonzero(np.diff(wanted) > 16) + 1)
            block, *more = (self._read(run, *stored) for run in runs)
            if more:
                block = Stored(sparse.vstack([part.matrix for part in (block, *more)], "csr"))
            yield span, block.take(places, self.genes)

    def _read(self, cells: Ints, data: Any, indices: Any, n_genes: int) -> Stored:
        pointers = self.pointers[cells[0] : cells[-1] + 2]
        entries = slice(pointers[0], pointers[-1])
        values, genes, bounds = data[entries], indices[entries], pointers - pointers[0]
        is_readable = genes.dtype.kind in "iu" and genes.dtype.isnative
        if is_readable and (
            packed := Csr(values, genes.view(f"u{genes.itemsize}"), bounds, n_genes).packed()
        ):
            return Packed(packed[0]).take(cells - cells[0])
        run = sparse.csr_matrix(
            (values.astype(np.float64), genes, bounds), (len(bounds) - 1, n_genes)
        )
        run.check_format()
        run.sum_duplicates()
        run.eliminate_zeros()
        return Stored(run).take(cells - cells[0])

    def whole(self) -> sparse.csr_matrix:
        return self._stacked(packs=False).matrix()

    def loaded(self) -> Stored:
        csr = self._stacked(packs=True)
        return Packed(csr) if csr.data.dtype == PACKED else Stored(csr.matrix())

    def _stacked(self, *, packs: bool) -> Csr:
        # Stacking the blocks would need twice the memory. Room that stays unused takes none.
        most_repeats = int(np.bincount(self.genes).max(initial=0))
        room = min(self.on_disk * most_repeats, self.shape[0] * self.shape[1])
        data, indices = (np.empty(room, PACKED if packs else kind) for kind in ("f8", "u4"))
        pointers = np.zeros(self.shape[0] + 1, np.int64)
        for span, block in self.csr_blocks():
            if packs and block.data.dtype != PACKED and not block.packed():
                return self._stacked(packs=False)
            entries = slice(pointers[span.start], pointers[span.start] + len(block.data))
            data[entries], indices[entries] = block.data, block.indices
            pointers[span.start + 1 : span.stop + 1] = entries.start + block.bounds[1:]
        return Csr(data[: pointers[-1]], indices[: pointers[-1]], pointers, self.shape[1])
