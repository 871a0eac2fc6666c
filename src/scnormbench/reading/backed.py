"""An .h5ad that is too large to load, opened with its counts left on disk."""

import warnings
from pathlib import Path

from anndata import AnnData, read_h5ad
from scipy import sparse

from scnormbench.matrix import large
from scnormbench.matrix.on_disk import FileRows
from scnormbench.matrix.validation import check_counts, check_counts_in_blocks, some_cells
from scnormbench.reading.features import tidy
from scnormbench.reading.filenames import Source
from scnormbench.reading.formats import ESTIMATES_NOTE, announce, with_cell_table
from scnormbench.reading.large import size_if_large
from scnormbench.reading.orientation import is_transposed
from scnormbench.reading.parsed import Options, Parsed, text_indexed
from scnormbench.reading.streams import reading


def open_if_large(path: Path, options: Options, cells: Path | None) -> AnnData | None:
    """None unless `X` is large, is the file's only matrix, and holds nothing to be dropped."""
    with reading(path), warnings.catch_warnings(action="ignore"):  # Of repeated names.
        if not size_if_large(path):
            return None
        data = read_h5ad(path, backed="r")
        labels = Parsed(sparse.csr_matrix(data.shape), *map(text_indexed, (data.obs, data.var)))
        tidy(labels, path, keep_spikes=True)
        if labels.matrix.shape != data.shape or is_transposed(data.obs_names, data.var_names):
            return None
        is_whole = check_counts_in_blocks(FileRows.of(data.X.group), data.shape, str(path)).is_whole
        check_counts(some_cells(data.X), str(path), assume=options.assume_counts)
    labels.notes += [ESTIMATES_NOTE] * (not is_whole) + ["the counts are large, and stay on disk"]
    tidied = announce(with_cell_table(labels, path, [Source(path)], cells), path)
    data.obs, data.var = tidied.obs, tidied.var
    return data


def open_counts(path: Path, *, may_stay: bool = True) -> AnnData:
    """A run's own file of counts. Large ones stay on disk, if they `may_stay`."""
    stays = may_stay and size_if_large(path, large.SPILLED_ENTRIES)
    return read_h5ad(path, backed="r" if stays else None)
