"""Writing a result of any size, with the `obsm` and `uns` of the user's file."""

import shutil
from pathlib import Path

import numpy as np
from anndata import AnnData
from tqdm import tqdm

from scnormbench.errors import NotApplicable
from scnormbench.matrix.csr import Csr
from scnormbench.matrix.hdf5 import append, begin_sparse, writing_hdf5
from scnormbench.matrix.on_disk import FileRows
from scnormbench.matrix.streamed import Streamed
from scnormbench.matrix.values import Packed, Reindexed, Stored, Values, spans
from scnormbench.methods.result import Normalized

WRITTEN_AT_ONCE = 4_000_000
# scanpy would take these for facts about our X: that it is logged, or has its PCs and neighbours.
_ABOUT_THE_OLD_X = ("log1p", "pca", "neighbors")
_RENAMED = {"X_pca": "input_X_pca", "covariates": "input_covariates"}


def with_annotations(result: Normalized, source: AnnData) -> AnnData:
    """All but the matrices, which `write_matrices` adds to its file."""
    data = result.around()
    kept = source[data.obs_names, data.var_names] if data.shape != source.shape else source
    for name in sorted(kept.obsm, key=_RENAMED.__contains__):
        data.obsm[_RENAMED.get(name, name)] = kept.obsm[name]
    for name, value in kept.uns.items():
        if name not in data.uns and name not in _ABOUT_THE_OLD_X:
            data.uns[name] = value
    return data


def write_matrices(result: Normalized, path: Path) -> None:
    """Add `X` and `layers["counts"]` to an .h5ad, a block of cells at a time."""
    values, counts, n_genes = result.values, result.counts.source, result.values.shape[1]
    is_single = isinstance(counts, Packed) or (isinstance(counts, FileRows) and counts.is_single)
    if not (is_sparse := _is_sparse(values)):
        _check_room(values, path.parent)
        values = Stored(values.whole()) if values.MIXES_CELLS else values
    with writing_hdf5(path, "r+") as file:
        file.pop("X", None)
        begin_sparse(file["layers"], "counts", n_genes, np.float32 if is_single else np.float64)
        if is_sparse:
            begin_sparse(file, "X", n_genes, np.float64)
        else:
            dense = file.create_dataset("X", values.shape, np.float64)
            dense.attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})
    width = int(result.counts.detected.mean()) if is_sparse else n_genes
    blocks = list(spans(values.shape[0], width, WRITTEN_AT_ONCE))
    for span in tqdm(blocks, "Writing", unit="block", delay=5, leave=False, disable=None):
        block, of_counts = values.take(span).whole(), counts.take(span).whole()
        # Opened for each block, so that Ctrl-C and a full disk are noticed.
        with writing_hdf5(path, "r+") as file:
            append(file["layers/counts"], Csr.of(of_counts))
            if is_sparse:
                append(file["X"], Csr.of(block))
            else:
                file["X"][span] = block


def _is_sparse(values: Values) -> bool:
    values = values.base if isinstance(values, Reindexed) else values
    return isinstance(values, Streamed) or (isinstance(values, Stored) and values.is_sparse)


def _check_room(values: Values, folder: Path) -> None:
    if (size := 8 * values.shape[0] * values.shape[1]) > (free := shutil.disk_usage(folder).free):
        raise NotApplicable(
            f"these values are dense and would take {size / 1e9:.0f} GB, where the disk has "
            f"{free / 1e9:.0f} GB free; choose fewer cells or genes, or a method with sparse values"
        )
