"""Building a sparse matrix from pieces, in about twice the memory of the result."""

from typing import Any

import numpy as np
from scipy import sparse

from scnormbench.arrays import Floats, Ints
from scnormbench.matrix.validation import LARGEST_EXACT, is_whole

BLOCK_ENTRIES = 2_000_000
_INT32 = np.iinfo(np.int32).max


def compact(values: Any) -> Any:
    """Whole numbers as int32, or int64 where they need it. Other values stay floats."""
    if values.dtype == np.int32 or values.dtype.kind not in "biuf":
        return values
    largest = max(float(values.max(initial=0)), -float(values.min(initial=0)))
    if largest <= LARGEST_EXACT and is_whole(values):
        return values.astype(np.int32 if largest <= _INT32 else np.int64, copy=False)
    return values if values.dtype in (np.float32, np.float64) else values.astype(np.float64)


def from_dense(array: Any) -> sparse.csr_matrix:
    """From anything that can be sliced by rows, such as an HDF5 data set."""
    step = max(1, BLOCK_ENTRIES // max(1, array.shape[1]))
    starts = range(0, max(1, array.shape[0]), step)
    blocks = [sparse.csr_matrix(compact(np.asarray(array[at : at + step]))) for at in starts]
    return sparse.vstack(blocks, format="csr")


class Entries:
    """Collects (row, column, value) entries that come in any order."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self.shape = shape
        self._pieces: list[tuple[Ints, Ints, Ints, Floats]] = []

    def add(self, rows: Ints, columns: Ints, values: Floats) -> None:
        order = np.argsort(rows, kind="stable")
        distinct, lengths = np.unique(rows, return_counts=True)
        self._pieces.append(
            (distinct, lengths, columns[order].astype(np.int32), compact(values)[order])
        )

    def to_csr(self) -> sparse.csr_matrix:
        """Each piece is freed once it is copied."""
        pointers = np.zeros(self.shape[0] + 1, dtype=np.int64)
        for rows, lengths, _, _ in self._pieces:
            pointers[rows + 1] += lengths
        np.cumsum(pointers, out=pointers)
        dtype = np.result_type(np.int32, *{piece[3].dtype for piece in self._pieces})
        indices, data = np.empty(pointers[-1], np.int32), np.empty(pointers[-1], dtype)
        filled = pointers[:-1].copy()
        while self._pieces:
            rows, lengths, columns, values = self._pieces.pop(0)
            shifts = filled[rows] - (np.cumsum(lengths) - lengths)
            places = np.repeat(shifts, lengths) + np.arange(len(values))
            indices[places], data[places] = columns, values
            filled[rows] += lengths
        return sparse.csr_matrix((data, indices, pointers), self.shape)
