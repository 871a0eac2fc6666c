"""An .h5ad that is too large to load, opened with its counts left on disk."""

import warnings
from pathlib import Path

import anndata
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import Ints
from scnormbench.matrix.on_disk import FileRows
from scnormbench.matrix.validation import check_counts_in_blocks
from scnormbench.reading.features import tidy
from scnormbench.reading.formats import ESTIMATES_NOTE, announce, with_cell_table
from scnormbench.reading.large import Size, size_if_large
from scnormbench.reading.locating import find_sources
from scnormbench.reading.orientation import is_transposed
from scnormbench.reading.parsed import Parsed, named
from scnormbench.reading.pieces import compact
from scnormbench.reading.streams import reading


def open_if_large(path: Path, cells: Path | None) -> AnnData | None:
    """None unless `X` is large, is the file's only matrix, and holds nothing to be dropped."""
    with reading(path):
        if not size_if_large(path):
            return None
        # They concern repeated names, which `tidy` deals with.
        with warnings.catch_warnings(action="ignore"):
            data = anndata.read_h5ad(path, backed="r")
        matrix = FileRows.of(data.X.group)
    obs, var = (table.set_axis(named(table.index).index) for table in (data.obs, data.var))
    labels = tidy(Parsed(sparse.csr_matrix(data.shape), obs, var), path, keep_spikes=True)
    if labels.matrix.shape != data.shape or is_transposed(obs.index, var.index):
        return None
    if not check_counts_in_blocks(matrix, data.shape, str(path)).is_whole:
        labels.notes.append(ESTIMATES_NOTE)
    labels.notes.append("the counts are large, and stay on disk")
    tidied = announce(with_cell_table(labels, path, find_sources(path), cells), path)
    data.obs, data.var = tidied.obs, tidied.var
    return data


def load_cells(data: AnnData, cells: Ints) -> AnnData:
    """Some cells of what `open_if_large` gave, as if the file had been loaded and then cut."""
    rows = FileRows.of(data.X.group).take(cells)
    Size(len(cells), rows.on_disk).require_memory()
    matrix = rows.whole()
    matrix.data = compact(matrix.data)
    labels = AnnData(obs=data.obs, var=data.var, obsm=dict(data.obsm), uns=data.uns)[cells].copy()
    labels.X = matrix
    return labels
