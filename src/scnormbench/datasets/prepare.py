"""Making loaded counts ready for the designs."""

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.arrays import Ints
from scnormbench.datasets.definition import QC_PRESETS, Dataset
from scnormbench.datasets.qc import keep, passing
from scnormbench.datasets.selection import has_label, in_study, in_subset
from scnormbench.datasets.silenced import silenced_genes
from scnormbench.errors import InputError
from scnormbench.matrix.cell_values import cell_column
from scnormbench.matrix.counts import DEPTH_COLUMN
from scnormbench.matrix.on_disk import FileRows
from scnormbench.matrix.parts import cell_totals, gene_totals, is_on_disk, part_of, rows_of
from scnormbench.seeds import at_most

# The key of `uns` that says why a data set has no counts.
UNAVAILABLE = "unavailable"
# The key of `uns` that says that the cells are a sample.
SAMPLE_NOTE = "scnormbench_sample"
COLUMN_ROLES = ("depth", "amount", "true_labels")
MIN_CELLS, MIN_GENES = 6, 10


def prepare(data: AnnData, dataset: Dataset, rng: np.random.Generator) -> AnnData:
    """Check the data set's columns, choose its cells and apply its QC."""
    roles = dataset.study_columns | dataset.columns(*COLUMN_ROLES)
    for column in [*roles.values(), *dataset.same_rna]:
        cell_column(data.obs, column)
    for column, rule in dataset.silenced.items():
        data.var[column] = silenced_genes(data, dataset, rule)
    chosen = _reduced(data, dataset, rng)
    rows = rows_of(chosen)
    cells, genes = passing(rows, QC_PRESETS["none"])
    empty_genes = chosen.n_vars - len(genes)
    # Normalisr draws its synthetic null from the totals before QC.
    before_qc = {"depths": cell_totals(rows)[cells], "gene_totals": gene_totals(rows)[genes]}
    passed = passing(rows, dataset.thresholds, (cells, genes))
    # A download was assembled for this alone, and may be too large to be held twice.
    data = keep(chosen, *passed, in_place=dataset.download is not None)
    if (dataset.is_scored and data.n_obs < MIN_CELLS) or data.n_vars < MIN_GENES:
        raise InputError(
            f"only {data.n_obs} cells and {data.n_vars} genes have counts after QC; "
            f"a benchmark needs at least {MIN_CELLS} cells and {MIN_GENES} genes"
        )
    # Centring within a cell averages over empty genes too, so a design may need them back.
    data.uns["before_qc"] = before_qc | {"empty_genes": empty_genes}
    for label in (dataset.homogeneous, *(dataset.contrast or ())):
        if label is not None:
            if not dataset.group:
                raise InputError(f"{label!r} is a value of the group column, but none is named")
            has_label(data.obs, dataset.group, [label])
    if dataset.depth:
        depth = pd.to_numeric(data.obs[dataset.depth], errors="coerce").to_numpy(np.float64)
        if not (depth >= cell_totals(rows_of(data)) * (1 - 1e-6)).all():
            raise InputError(f"column {dataset.depth!r} must hold each cell's total count")
        data.obs[DEPTH_COLUMN] = depth
    return data


def _reduced(data: AnnData, dataset: Dataset, rng: np.random.Generator) -> AnnData:
    """At most `max_cells` of the subset and `max_genes` of their detected genes, at random."""
    cells: Ints = np.flatnonzero(in_subset(data, dataset))
    is_sampled = len(cells) > (dataset.max_cells or len(cells))
    if is_sampled:
        cells = _sample(data, cells, dataset, rng)
    note = f"the run uses only {len(cells):,} of the {data.n_obs:,} cells, as max_cells asks"
    if is_on_disk(data) or len(cells) < data.n_obs:
        data = part_of(data, cells)
    data.uns.pop(SAMPLE_NOTE, None)
    data.uns |= {SAMPLE_NOTE: note} if is_sampled else {}
    if dataset.max_genes:
        detected = np.flatnonzero(gene_totals(rows_of(data)))
        data = part_of(data, genes=at_most(dataset.max_genes, detected, rng))
    return data


def _sample(data: AnnData, cells: Ints, dataset: Dataset, rng: np.random.Generator) -> Ints:
    """Cells that would be dropped anyway must not use up the sample."""
    pointers = FileRows.of(data.X.group).pointers if is_on_disk(data) else data.X.indptr
    useful = np.diff(pointers) > 0
    if dataset.samples_study:
        useful &= in_study(data.obs, dataset)
    # Where none is of use, the later checks name the cause.
    cells = cells[useful[cells]] if useful[cells].any() else cells
    return at_most(dataset.max_cells, cells, rng, shuffles=False)
