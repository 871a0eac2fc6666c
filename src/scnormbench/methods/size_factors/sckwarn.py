"""scKWARN: factors from each gene's counts smoothed over cells with like quartiles."""

import numpy as np
from scipy import sparse

from scnormbench.arrays import Floats, Ints
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.streamed import with_values
from scnormbench.methods.size_factors.bandwidths import sheather_jones
from scnormbench.methods.size_factors.groups import dealt, mean_log_values, members
from scnormbench.methods.size_factors.rows import (
    detecting_cells,
    require_a_gene,
    row_medians,
    sorted_quantile,
    sorted_within_rows,
)
from scnormbench.methods.size_factors.smoother import (
    first_component,
    smoothed_deviations,
    standardized_columns,
)
from scnormbench.seeds import random_stream

MIN_CELLS = 4
CUTOFF = 2.0


def sckwarn_factors(
    counts: Counts, conditions: Ints, n_genes: int, block_size: int, seed: int
) -> Floats:
    genes = np.sort(np.argsort(-counts.detection_rates, kind="stable")[:n_genes])
    matrix = counts.matrix[:, genes]
    rng = random_stream(seed, "sckwarn")
    blocks = [
        np.sort(block)
        for cells in members(conditions)
        for block in dealt(rng.permutation(cells), block_size)
    ]
    if len(blocks) == 1:
        return _block_factors(matrix)
    factors = np.empty(counts.shape[0])
    for cells in blocks:
        factors[cells] = _block_factors(matrix[cells])
    overall = mean_log_values(matrix, factors)
    for cells in blocks:
        shifts = mean_log_values(matrix[cells], factors[cells]) - overall
        factors[cells] *= np.exp(np.nanmedian(shifts))
    return factors


def _block_factors(matrix: sparse.csr_matrix) -> Floats:
    kept = matrix[:, np.flatnonzero(detecting_cells(matrix) >= MIN_CELLS)]
    require_a_gene(kept, f"any of scKWARN's genes that is detected in {MIN_CELLS} or more cells")
    logs = with_values(kept, np.log(kept.data))
    ordered = sorted_within_rows(logs)
    quartiles = standardized_columns(
        np.column_stack([sorted_quantile(ordered, logs.indptr, q) for q in (0.25, 0.5, 0.75)])
    )
    if quartiles.size == 0:
        raise NotApplicable(
            "scKWARN tells cells apart by the quartiles of their non-zero counts, "
            "and these are the same in every cell"
        )
    deviations = smoothed_deviations(logs, first_component(quartiles), sheather_jones, CUTOFF)
    medians = row_medians(with_values(logs, deviations))
    return np.exp(medians - np.median(medians))
