"""Telling whether a file's counts are left on disk. Importing this loads no numerical library."""

from pathlib import Path
from typing import NamedTuple

LOADED_ENTRIES = 400_000_000


class Size(NamedTuple):
    cells: int
    entries: int


def size_if_large(path: Path) -> Size | None:
    """None unless this is an .h5ad whose only matrix is a large CSR `X`."""
    import h5py

    if not path.is_file() or not h5py.is_hdf5(path):
        return None
    with h5py.File(path) as file:
        is_csr = "X" in file and file["X"].attrs.get("encoding-type") == "csr_matrix"
        is_alone = "raw/X" not in file and not len(file.get("layers", ()))
        if is_csr and is_alone and (entries := len(file["X/data"])) > LOADED_ENTRIES:
            return Size(int(file["X"].attrs["shape"][0]), entries)
    return None
