"""PLS normalization with fuzzy weights, in the paper's form and in the released one."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from scnormbench.arrays import Floats, Ints
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts, row_sums
from scnormbench.methods.result import Normalized, from_size_factors
from scnormbench.methods.size_factors.bandwidths import direct_plug_in
from scnormbench.methods.size_factors.groups import mean_log_values, members
from scnormbench.methods.size_factors.rows import (
    detecting_cells,
    require_a_gene,
    row_medians,
    sorted_within_rows,
    with_values,
)
from scnormbench.methods.size_factors.smoother import (
    first_component,
    scores_along,
    smoothed_deviations,
    standardized_columns,
)

MIN_CELLS = 10
MIN_GENES = 100
QUARTILES = (0.25, 0.5, 0.75)

# From one cluster's log counts and depths to its factors, on any scale.
Version = Callable[[sparse.csr_matrix, Floats], Floats]


def pls_fuzzy(counts: Counts, labels: Ints, version: Version) -> Normalized:
    clusters = members(labels)
    factors = np.empty(counts.shape[0])
    profiles = []
    for cells in clusters:
        matrix = counts.matrix[cells] if len(clusters) > 1 else counts.matrix
        factors[cells] = version(_kept_logs(matrix), counts.depth[cells])
        if len(clusters) > 1:
            profiles.append(mean_log_values(matrix, factors[cells]))
    if profiles:
        factors *= _cluster_scales(np.array(profiles))[labels]
    return from_size_factors(counts, factors, cell_info={"cluster": labels + 1} if profiles else {})


def as_published(logs: sparse.csr_matrix, depth: Floats) -> Floats:
    lower, upper = _standardized_bounds(logs)
    left, _, right = np.linalg.svd(lower.T @ upper)
    scores = scores_along(lower, left[:, 0]), scores_along(upper, right[0])
    return np.exp(row_medians(_mean_deviations(logs, scores, cutoff=1.5)))


def as_released(logs: sparse.csr_matrix, depth: Floats) -> Floats:
    """The original also divides by the cluster's mean singular value, which later cancels."""
    lower, upper = _standardized_bounds(logs)
    scores = first_component(lower), first_component(upper)
    means = row_sums(_mean_deviations(logs, scores, cutoff=2.0)) / np.diff(logs.indptr)
    return np.exp(means) * np.sqrt(depth)


def mid_quartile_bounds(logs: sparse.csr_matrix) -> tuple[Floats, Floats]:
    """Cells × 3 ends of the 95% intervals of the stored values' mid-quartiles; NaN if undefined."""
    values, sizes = sorted_within_rows(logs), np.diff(logs.indptr)
    starts_run = np.append(True, values[1:] != values[:-1])
    starts_run[logs.indptr[:-1]] = True
    starts = np.flatnonzero(starts_run)
    first_runs = starts.searchsorted(logs.indptr)
    cell_of_run = np.repeat(np.arange(len(sizes)), np.diff(first_runs))
    stops = np.append(starts[1:], len(values))
    shares = (stops - starts) / sizes[cell_of_run]
    mid_cdf = (stops - logs.indptr[cell_of_run]) / sizes[cell_of_run] - shares / 2
    distinct = values[starts]

    lower, upper = np.full((2, len(sizes), len(QUARTILES)), np.nan)
    for column, level in enumerate(QUARTILES):
        passed = np.add.reduceat(mid_cdf <= level, first_runs[:-1], dtype=np.int64)
        cells = np.flatnonzero((passed > 0) & (passed < np.diff(first_runs)))
        above = first_runs[cells] + passed[cells]
        below = above - 1
        weight = (mid_cdf[above] - level) / (mid_cdf[above] - mid_cdf[below])
        quantile = weight * distinct[below] + (1 - weight) * distinct[above]
        ties = (1 - (1 - weight) ** 2) * shares[below] + (1 - weight**2) * shares[above]
        variance = np.maximum(level * (1 - level) - ties / 4, 0) / sizes[cells]
        density = (shares[below] + shares[above]) / (2 * (distinct[above] - distinct[below]))
        margin = stdtrit(sizes[cells] - 1, 0.975) * np.sqrt(variance) / density
        lower[cells, column], upper[cells, column] = quantile - margin, quantile + margin
    return lower, upper


def _kept_logs(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    genes = np.flatnonzero(detecting_cells(matrix) >= MIN_CELLS)
    if len(genes) < MIN_GENES:
        raise NotApplicable(
            f"the PLS method needs {MIN_GENES} genes detected in {MIN_CELLS} or more cells of each "
            f"cluster, and one of {matrix.shape[0]} cells has {len(genes)}"
        )
    kept = matrix[:, genes]
    require_a_gene(kept, f"any gene that is detected in {MIN_CELLS} or more cells")
    return with_values(kept, np.log(kept.data))


def _standardized_bounds(logs: sparse.csr_matrix) -> tuple[Floats, Floats]:
    lower, upper = map(standardized_columns, mid_quartile_bounds(logs))
    if lower.size == 0 or upper.size == 0:
        raise NotApplicable(
            "the PLS method needs a quartile of the non-zero counts that varies between cells and "
            "exists in all of them; a cell whose non-zero counts are all equal has none"
        )
    return lower, upper


def _mean_deviations(
    logs: sparse.csr_matrix, scores: tuple[Floats, Floats], cutoff: float
) -> sparse.csr_matrix:
    deviations = smoothed_deviations(logs, scores[0], direct_plug_in, cutoff)
    deviations += smoothed_deviations(logs, scores[1], direct_plug_in, cutoff)
    deviations /= 2
    return with_values(logs, deviations)


def _cluster_scales(profiles: Floats) -> Floats:
    shared = profiles[:, ~np.isnan(profiles).any(axis=0)]
    if shared.size == 0:
        raise NotApplicable("no gene is detected in every cluster, so they cannot be aligned")
    # The authors' reference is the sum over clusters, not their mean.
    shifts = np.median(shared - shared.sum(axis=0), axis=1)
    return np.exp(shifts - shifts.mean())
