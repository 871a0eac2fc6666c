"""Writing HDF5 files, and sparse matrices into them a block of cells at a time."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from anndata.io import write_elem
from numpy.typing import DTypeLike
from scipy import sparse

from scnormbench.matrix.csr import Csr
from scnormbench.paths import uninterrupted

CHUNK = 2**16


@contextmanager
def writing_hdf5(path: Path, mode: str = "w") -> Iterator[h5py.File]:
    """HDF5 crashes the process after a write has failed, so it learns of none until it is done."""
    with uninterrupted(), _QuietFile(path, "w+" if mode == "w" else mode) as raw:
        try:
            with h5py.File(raw, mode) as file:
                yield file
        finally:
            if raw.failure:
                raise raw.failure


class _QuietFile(io.FileIO):
    failure: OSError | None = None

    def write(self, data: Any) -> int:
        left = whole = memoryview(data).cast("B")
        try:
            while left and not self.failure:
                left = left[super().write(left) :]
        except OSError as error:
            self.failure = error.with_traceback(None)
        return len(whole)

    def readinto(self, buffer: Any) -> int:
        """HDF5 reads back what it has reserved, and takes what is past the end to be zeros."""
        room = memoryview(buffer).cast("B")
        filled = super().readinto(room) or 0
        room[filled:] = bytes(len(room) - filled)
        return len(room)

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return 0


def begin_sparse(
    group: h5py.Group, name: str, n_genes: int, values: DTypeLike, genes: DTypeLike = np.int32
) -> None:
    """A CSR matrix without cells, with these number types."""
    options = {"chunks": (CHUNK,), "indptr_dtype": np.int64}
    empty = sparse.csr_matrix((0, n_genes), dtype=values)
    empty.indices = empty.indices.astype(genes)
    write_elem(group, name, empty, dataset_kwargs=options)


def append(group: h5py.Group, block: Csr) -> None:
    ends = block.bounds[1:] + len(group["data"])
    for name, added in (("data", block.data), ("indices", block.indices), ("indptr", ends)):
        stored = group[name]
        stored.resize((len(stored) + len(added),))
        stored[len(stored) - len(added) :] = added.astype(stored.dtype, copy=False)
    group.attrs["shape"] = len(group["indptr"]) - 1, block.width


def append_all(path: Path, name: str, blocks: Iterable[Csr]) -> None:
    for block in blocks:
        # Opened for each block, so that Ctrl-C and a full disk are noticed.
        with writing_hdf5(path, "r+") as file:
            append(file[name], block)
