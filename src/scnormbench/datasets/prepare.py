"""Making loaded counts ready for the designs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.datasets.qc import apply_qc
from scnormbench.datasets.selection import cell_column, has_label, in_subset
from scnormbench.errors import InputError
from scnormbench.matrix.counts import row_sums
from scnormbench.reading.backed import load_cells

# The cell column with whole totals, where the matrix holds only some of the genes.
DEPTH_COLUMN = "whole_depth"
# The key of `uns` that says why a data set has no counts.
UNAVAILABLE = "unavailable"
COLUMN_ROLES = ("group", "sample", "batch", "depth", "amount")
MIN_CELLS, MIN_GENES = 6, 10


def prepare(data: AnnData, entry: Mapping[str, Any], rng: np.random.Generator) -> AnnData:
    """Check the entry's columns, choose its cells and apply its QC."""
    for role in COLUMN_ROLES:
        if entry.get(role):
            cell_column(data.obs, entry[role])
    chosen = _reduced(data, entry, rng)
    data = apply_qc(chosen, None)
    empty_genes = chosen.n_vars - data.n_vars
    # Normalisr draws its synthetic null from the totals before QC.
    before_qc = {"depths": row_sums(data.X), "gene_totals": row_sums(data.X.T)}
    data = apply_qc(data, entry.get("qc"))
    if data.n_obs < MIN_CELLS or data.n_vars < MIN_GENES:
        raise InputError(
            f"only {data.n_obs} cells and {data.n_vars} genes have counts after QC; "
            f"a benchmark needs at least {MIN_CELLS} cells and {MIN_GENES} genes"
        )
    # Centring within a cell averages over empty genes too, so a design may need them back.
    data.uns["before_qc"] = before_qc | {"empty_genes": empty_genes}
    for label in (entry.get("homogeneous"), *entry.get("contrast", ())):
        if label is not None:
            if not entry.get("group"):
                raise InputError(f"{label!r} is a value of the group column, but none is named")
            has_label(data.obs, entry["group"], [label])
    if entry.get("depth"):
        depth = pd.to_numeric(data.obs[entry["depth"]], errors="coerce").to_numpy(np.float64)
        if not (depth >= row_sums(data.X) * (1 - 1e-6)).all():
            raise InputError(f"column {entry['depth']!r} must hold each cell's total count")
        data.obs[DEPTH_COLUMN] = depth
    return data


def _reduced(data: AnnData, entry: Mapping[str, Any], rng: np.random.Generator) -> AnnData:
    """At most `max_cells` of the subset and `max_genes` of their detected genes, at random."""
    cells = np.flatnonzero(in_subset(data, entry))
    if len(cells) > entry.get("max_cells", len(cells)):
        cells = cells[np.sort(rng.choice(len(cells), entry["max_cells"], replace=False))]
    if data.isbacked:
        data = load_cells(data, cells)
    elif len(cells) < data.n_obs:
        data = data[cells].copy()
    if "max_genes" in entry:
        detected = np.flatnonzero(row_sums(data.X.T))
        data = data[:, np.sort(rng.permutation(detected)[: entry["max_genes"]])].copy()
    return data
