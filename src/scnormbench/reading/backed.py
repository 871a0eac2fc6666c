"""An .h5ad that is too large to load, opened with its counts left on disk."""

import warnings
from pathlib import Path

import anndata
import h5py
from anndata import AnnData
from scipy import sparse

from scnormbench.matrix.on_disk import FileRows
from scnormbench.matrix.validation import check_counts_in_blocks
from scnormbench.reading.features import tidy
from scnormbench.reading.formats import ESTIMATES_NOTE, announce, with_cell_table
from scnormbench.reading.locating import find_sources
from scnormbench.reading.parsed import Parsed, named
from scnormbench.reading.streams import reading

LOADED_ENTRIES = 400_000_000


def open_if_large(path: Path, cells: Path | None) -> AnnData | None:
    """None unless `X` is large, is the file's only matrix, and holds nothing to be dropped."""
    if not path.is_file() or not h5py.is_hdf5(path):
        return None
    with reading(path):
        with h5py.File(path) as file:
            is_csr = "X" in file and file["X"].attrs.get("encoding-type") == "csr_matrix"
            is_alone = "raw/X" not in file and not len(file.get("layers", ()))
            if not (is_csr and is_alone and len(file["X/data"]) > LOADED_ENTRIES):
                return None
        # They concern repeated names, which `tidy` deals with.
        with warnings.catch_warnings(action="ignore"):
            data = anndata.read_h5ad(path, backed="r")
        matrix = FileRows.of(data.X.group)
    obs, var = (table.set_axis(named(table.index).index) for table in (data.obs, data.var))
    labels = tidy(Parsed(sparse.csr_matrix(data.shape), obs, var), path, keep_spikes=True)
    if labels.matrix.shape != data.shape:
        return None
    if not check_counts_in_blocks(matrix, data.shape, str(path)).is_whole:
        labels.notes.append(ESTIMATES_NOTE)
    labels.notes.append("the counts are large, and stay on disk")
    tidied = announce(with_cell_table(labels, path, find_sources(path), cells), path)
    data.obs, data.var = tidied.obs, tidied.var
    return data
