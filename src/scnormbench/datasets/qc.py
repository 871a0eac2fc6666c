"""Dropping cells and genes with too few counts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import Ints
from scnormbench.errors import InputError


@dataclass(frozen=True)
class Thresholds:
    """The least that a cell or a gene must have. The defaults drop only empty ones."""

    cell_counts: float = 0
    cell_genes: int = 1
    gene_cells: int = 1
    gene_share: float = 0

    @classmethod
    def of(cls, qc: str | Mapping[str, float] | None) -> "Thresholds":
        if isinstance(qc, str):
            return PRESETS[qc]
        return cls(**(qc or {}))  # type: ignore[arg-type]


PRESETS = {"none": Thresholds(), "normalisr": Thresholds(500, 100, 50, 0.02)}


def apply_qc(data: AnnData, qc: str | Mapping[str, float] | None) -> AnnData:
    cells, genes = passing(data.X, Thresholds.of(qc))
    return data if (len(cells), len(genes)) == data.shape else data[cells, genes].copy()


def passing(matrix: sparse.csr_matrix, least: Thresholds) -> tuple[Ints, Ints]:
    """The cells and genes left when both filters are applied together until nothing changes."""
    start = matrix.shape
    cells, genes = np.arange(start[0]), np.arange(start[1])
    while len(cells) and len(genes):
        detected = matrix > 0
        good_cells = (np.ravel(matrix.sum(axis=1)) >= least.cell_counts) & (
            np.ravel(detected.sum(axis=1)) >= max(1, least.cell_genes)
        )
        needed = max(1, least.gene_cells, least.gene_share * len(cells))
        good_genes = np.ravel(detected.sum(axis=0)) >= needed
        if good_cells.all() and good_genes.all():
            return cells, genes
        matrix = matrix[good_cells][:, good_genes]
        cells, genes = cells[good_cells], genes[good_genes]
    if least == Thresholds():
        raise InputError("the matrix has no counts: every cell is empty")
    raise InputError(
        f"QC leaves nothing of the {start[0]} cells and {start[1]} genes: a cell needs "
        f"{least.cell_counts:g} counts and {least.cell_genes} genes, and a gene needs "
        f"{least.gene_cells} cells and {least.gene_share:.0%} of them; lower the data set's qc"
    )
