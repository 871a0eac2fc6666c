"""Telling whether a file's counts are left on disk. Importing this loads no numerical library."""

from pathlib import Path
from typing import NamedTuple

import psutil

from scnormbench.errors import InputError

LOADED_ENTRIES = 400_000_000
# A benchmark holds several copies of each non-zero count while it makes the cases.
BYTES_PER_ENTRY = 40


class Size(NamedTuple):
    cells: int
    entries: int

    def sampled(self, most_cells: int | None) -> "Size":
        cells = min(self.cells, most_cells or self.cells)
        return Size(cells, self.entries * cells // max(1, self.cells))

    def require_memory(self) -> None:
        needed, there = BYTES_PER_ENTRY * self.entries, psutil.virtual_memory().total
        if needed > there:
            raise InputError(
                f"a benchmark on {self.cells:,} cells would need about {needed / 1e9:.0f} GB, and "
                f"this machine has {there / 1e9:.0f}; take a random sample with --max-cells, or "
                "with the data set's max_cells"
            )


def size_if_large(path: Path, most: int | None = None) -> Size | None:
    """None unless this is an .h5ad whose only matrix is a CSR `X` of over `most` entries."""
    import h5py

    if not path.is_file() or not h5py.is_hdf5(path):
        return None
    with h5py.File(path) as file:
        is_csr = "X" in file and file["X"].attrs.get("encoding-type") == "csr_matrix"
        is_alone = "raw/X" not in file and not len(file.get("layers", ()))
        if is_csr and is_alone and (entries := len(file["X/data"])) > (most or LOADED_ENTRIES):
            return Size(int(file["X"].attrs["shape"][0]), entries)
    return None
