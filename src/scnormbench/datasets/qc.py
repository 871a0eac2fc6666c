"""Dropping cells and genes with too few counts."""

import numpy as np
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import Floats, Ints
from scnormbench.datasets.definition import QC_PRESETS, Thresholds
from scnormbench.errors import InputError
from scnormbench.matrix.parts import Rows, is_on_disk, part_of, rows_of
from scnormbench.matrix.streamed import csr_blocks
from scnormbench.matrix.values import Stored, spans


def apply_qc(data: AnnData, least: Thresholds = QC_PRESETS["none"]) -> AnnData:
    return keep(data, *passing(rows_of(data), least))


def keep(data: AnnData, cells: Ints, genes: Ints, *, in_place: bool = False) -> AnnData:
    """`data[cells, genes].copy()` for ascending positions, in less than half its memory.

    `in_place` takes hardly any, and leaves `data` with a matrix that is of no use.
    """
    if (len(cells), len(genes)) == data.shape:
        return data
    if is_on_disk(data):
        return part_of(data, cells, genes)
    # AnnData would copy the counts up to three times, so it gets everything else.
    matrix, data.X = data.X, sparse.csr_matrix(data.shape, dtype=data.X.dtype)
    try:
        kept = data[cells, genes].copy()
    finally:
        data.X = matrix
    kept.X = (
        _moved_up(matrix, cells, genes) if in_place else Stored(matrix).take(cells, genes).matrix
    )
    return kept


def _moved_up(matrix: sparse.csr_matrix, cells: Ints, genes: Ints) -> sparse.csr_matrix:
    """Each block is written over entries that have been read."""
    pointers = np.zeros(len(cells) + 1, matrix.indptr.dtype)
    for span in spans(len(cells), matrix.nnz // matrix.shape[0]):
        block, start = Stored(matrix).take(cells[span], genes).matrix, pointers[span.start]
        pointers[span.start + 1 : span.stop + 1] = start + block.indptr[1:]
        entries = slice(start, pointers[span.stop])
        matrix.data[entries], matrix.indices[entries] = block.data, block.indices
    parts = matrix.data[: pointers[-1]], matrix.indices[: pointers[-1]], pointers
    return sparse.csr_matrix(parts, (len(cells), len(genes)))


def passing(
    matrix: Rows, least: Thresholds, among: tuple[Ints, Ints] | None = None
) -> tuple[Ints, Ints]:
    """The cells and genes left when both filters are applied together until nothing changes."""
    cells, genes = among or (np.arange(matrix.shape[0]), np.arange(matrix.shape[1]))
    start = len(cells), len(genes)
    while len(cells) and len(genes):
        totals, cell_genes, gene_cells = _margins(matrix, cells, genes)
        good_cells = (totals >= least.cell_counts) & (cell_genes >= max(1, least.cell_genes))
        good_genes = gene_cells >= max(1, least.gene_cells, least.gene_share * len(cells))
        if good_cells.all() and good_genes.all():
            return cells, genes
        cells, genes = cells[good_cells], genes[good_genes]
    if least == Thresholds():
        raise InputError("the matrix has no counts: every cell is empty")
    raise InputError(
        f"QC leaves nothing of the {start[0]} cells and {start[1]} genes: a cell needs "
        f"{least.cell_counts:g} counts and {least.cell_genes} genes, and a gene needs "
        f"{least.gene_cells} cells and {least.gene_share:.0%} of them; lower the data set's qc"
    )


def _margins(matrix: Rows, cells: Ints, genes: Ints) -> tuple[Floats, Floats, Floats]:
    """Within these cells and genes: each cell's total and genes, and each gene's cells."""
    has_cell, has_gene = np.zeros(matrix.shape[0]), np.zeros(matrix.shape[1])
    has_cell[cells], has_gene[genes] = 1, 1
    totals, cell_genes = np.zeros((2, matrix.shape[0]))
    gene_cells = np.zeros(matrix.shape[1])
    for span, block in csr_blocks(matrix):
        detected = block.with_data((block.data > 0).astype(block.data.dtype))
        totals[span], cell_genes[span] = block.times(has_gene), detected.times(has_gene)
        gene_cells += detected.transposed_times(has_cell[span])
    return totals[cells], cell_genes[cells], gene_cells[genes]
