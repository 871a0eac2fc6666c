"""Finding genes that some groups of cells have switched off, such as an embryo's maternal genes."""

import numpy as np
from anndata import AnnData

from scnormbench.arrays import Bools, Floats
from scnormbench.datasets.definition import Dataset, Label, Silenced
from scnormbench.datasets.selection import has_label
from scnormbench.errors import InputError
from scnormbench.matrix.parts import cell_totals, rows_of


def silenced_genes(data: AnnData, dataset: Dataset, rule: Silenced) -> Bools:
    if not (column := dataset.group):
        raise InputError("silenced names values of the group column, but none is named")

    def mean_shares(groups: list[Label]) -> Floats:
        cells = np.flatnonzero(has_label(data.obs, column, groups))
        counts = rows_of(data).take(cells)
        return counts.transposed_times(1 / cell_totals(counts).clip(1)) / len(cells)

    high, low = mean_shares(rule.high_in), mean_shares(rule.gone_in)
    gone = np.flatnonzero(high > rule.fold * low)
    chosen = gone[np.argsort(-high[gone], kind="stable")[: rule.genes]]
    return np.isin(np.arange(data.n_vars), chosen)
