"""Parts of an AnnData, whether its counts are in memory or on disk.

A part of counts on disk that is itself too large to hold goes to a nameless file in `TMPDIR`.
"""

from collections.abc import Iterable
from pathlib import Path
from tempfile import NamedTemporaryFile

import h5py
import numpy as np
from anndata import AnnData
from anndata.abc import CSRDataset
from anndata.io import sparse_dataset
from numpy.typing import DTypeLike
from scipy import sparse

from scnormbench.arrays import ALL, Floats, Selection
from scnormbench.matrix.csr import PACKED, Csr
from scnormbench.matrix.hdf5 import append_all, begin_sparse, writing_hdf5
from scnormbench.matrix.on_disk import FileRows
from scnormbench.matrix.streamed import csr_blocks
from scnormbench.matrix.values import Stored, is_all

Rows = Stored | FileRows


def is_on_disk(data: AnnData) -> bool:
    return not data.is_view and isinstance(data.X, CSRDataset)


def rows_of(data: AnnData) -> Rows:
    """The counts themselves, which the caller must not change."""
    return FileRows.of(data.X.group) if is_on_disk(data) else Stored(sparse.csr_matrix(data.X))


def cell_totals(rows: Rows) -> Floats:
    return rows.times(np.ones(rows.shape[1]))


def gene_totals(rows: Rows) -> Floats:
    return rows.transposed_times(np.ones(rows.shape[0]))


def detecting_cells(rows: Rows) -> Floats:
    """For each gene, the number of cells with a count."""
    sizes = (block.column_sizes(without_zeros=True) for _, block in csr_blocks(rows))
    return sum(sizes, np.zeros(rows.shape[1]))


def labels_of(data: AnnData, cells: Selection = ALL, genes: Selection = ALL) -> AnnData:
    """A copy without the counts."""
    slots = {"uns": data.uns, "obsm": dict(data.obsm), "varm": dict(data.varm)}
    return AnnData(obs=data.obs, var=data.var, **slots)[cells, genes].copy()


def part_of(
    data: AnnData, cells: Selection = ALL, genes: Selection = ALL, *, in_memory: bool = False
) -> AnnData:
    """`data[cells, genes].copy()`."""
    if not is_on_disk(data):
        return data[cells, genes].copy()
    rows, labels = FileRows.of(data.X.group).take(cells, genes), labels_of(data, cells, genes)
    if in_memory or not rows.is_large:
        return _with_counts(labels, _held(rows))
    if is_all(rows.cells, data.n_obs) and is_all(rows.genes, data.n_vars):
        return _with_counts(labels, data.X)
    return spilled(labels, (block for _, block in csr_blocks(rows)), rows.narrowest_type)


def spilled(labels: AnnData, blocks: Iterable[Csr], kind: DTypeLike) -> AnnData:
    """`labels` with these blocks of cells as its counts, which are of the number type `kind`."""
    with NamedTemporaryFile(prefix="scnormbench-") as scratch:
        with writing_hdf5(Path(scratch.name)) as file:
            begin_sparse(
                file, "X", labels.n_vars, kind, np.min_scalar_type(max(labels.n_vars, 256))
            )
        append_all(Path(scratch.name), "X", blocks)
        group = h5py.File(scratch.name)["X"]
    rows = FileRows.of(group)
    return _with_counts(labels, sparse_dataset(group) if rows.is_large else _held(rows))


def _held(rows: FileRows) -> sparse.csr_matrix:
    """With small counts as 32-bit integers, as the readers give them."""
    csr = rows.loaded().csr
    return (csr.with_data(csr.data.astype(np.int32)) if csr.data.dtype == PACKED else csr).matrix()


def _with_counts(labels: AnnData, counts: CSRDataset | sparse.csr_matrix) -> AnnData:
    slots = {"uns": labels.uns, "obsm": dict(labels.obsm), "varm": dict(labels.varm)}
    return AnnData(counts, labels.obs, labels.var, **slots)
