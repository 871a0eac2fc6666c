"""SCnorm: a factor for each cell and each group of genes that depend alike on depth."""

import numpy as np
from scipy import sparse

from scnormbench.arrays import Floats, Ints
from scnormbench.errors import MethodFailed, NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.streamed import with_values
from scnormbench.matrix.values import Stored
from scnormbench.methods.result import Normalized
from scnormbench.methods.size_factors.bandwidths import rule_of_thumb
from scnormbench.methods.size_factors.groups import members
from scnormbench.methods.size_factors.medoids import clara
from scnormbench.methods.size_factors.quantile_regression import median_slopes, quantile_fits
from scnormbench.methods.size_factors.rows import detecting_cells, row_medians

MIN_CELLS = 10
MIN_GROUP = 100
MAX_GROUPS = 25
POOLED_SHARE = 0.25
MAX_DEGREE = 6
LEVELS = np.arange(1, 20) / 20
UNUSABLE_SLOPE = -50
# Coarser than the solver's error, so that results which are equal in theory tie.
DECIMALS = 6


def scnorm(counts: Counts, conditions: Ints, threshold: float) -> Normalized:
    cells = members(conditions)
    parts, tried, remaining = zip(
        *(_one_condition(counts.matrix[each], counts.depth[each], threshold) for each in cells),
        strict=True,
    )
    if len(parts) > 1:
        parts = _align_conditions(parts, counts.matrix)
    values = sparse.vstack(parts, format="csr")[np.argsort(np.concatenate(cells))]
    values.eliminate_zeros()
    notes = {"k": max(tried), "remaining_slope": max(remaining)}
    return Normalized(counts, Stored(values.log1p()), notes=notes)


def _one_condition(
    matrix: sparse.csr_matrix, depth: Floats, threshold: float
) -> tuple[sparse.csr_matrix, int, float]:
    """Normalized counts, the last K tried, and the largest dependence on depth that is left."""
    genes = np.flatnonzero(detecting_cells(matrix) >= MIN_CELLS)
    if len(genes) < MIN_GROUP:
        raise NotApplicable(
            f"SCnorm needs {MIN_GROUP} genes detected in {MIN_CELLS} or more cells of each "
            f"condition, and one of {matrix.shape[0]} cells has {len(genes)}"
        )
    log_depth = np.log(depth)
    if np.ptp(log_depth) < 1e-6:
        raise NotApplicable("SCnorm regresses on depth, and all cells have the same")
    by_gene = matrix[:, genes].T.tocsr()
    logs = with_values(by_gene, np.log(by_gene.data))
    slopes = _slopes(logs, log_depth)
    tiers = _expression_tiers(by_gene, 10)

    for k in range(1, min(len(genes) // MIN_GROUP, MAX_GROUPS) + 1):
        labels = _slope_groups(slopes, k)
        groups = members(labels)
        shifts = np.array([_log_factors(logs[each], slopes[each], log_depth) for each in groups])
        applied = shifts[np.repeat(labels, np.diff(logs.indptr)), logs.indices]
        left = _slopes(with_values(logs, logs.data - applied), log_depth)
        remaining = max(abs(_mode(left[tier], margin=3)) for tier in tiers)
        if remaining <= threshold:
            break
    if remaining > threshold and len(genes) // MIN_GROUP > MAX_GROUPS:
        raise MethodFailed(
            f"SCnorm did not converge: with K = {k}, a slope of {remaining:.2f} on depth is left"
        )
    if np.abs(shifts).max() > 500:
        raise MethodFailed("SCnorm's polynomial in depth overflows in some cells")

    # Genes that were filtered out read the last row, and stay as they are.
    group_of_gene = np.full(matrix.shape[1], len(shifts))
    group_of_gene[genes] = labels
    factors = np.vstack([np.exp(shifts), np.ones(len(depth))])
    cells = np.repeat(np.arange(len(depth)), np.diff(matrix.indptr))
    normalized = matrix.data / factors[group_of_gene[matrix.indices], cells]
    return with_values(matrix, normalized), k, remaining


def _slopes(logs: sparse.csr_matrix, log_depth: Floats) -> Floats:
    """`logs` is genes × cells."""
    bounds = logs.indptr.astype(np.int64)
    return median_slopes(log_depth[logs.indices], logs.data, bounds).round(DECIMALS)


def _expression_tiers(by_gene: sparse.csr_matrix, number: int) -> list[Ints]:
    """Equal groups of the detected genes, by their median non-zero count."""
    genes = np.flatnonzero(np.diff(by_gene.indptr))
    ranked = genes[np.argsort(row_medians(by_gene[genes]), kind="stable")]
    return np.split(ranked, np.arange(1, number) * len(genes) // number)


def _slope_groups(slopes: Floats, number: int) -> Ints:
    """While a group is too small, the smallest joins the one with the nearest medoid."""
    medoids = np.unique(clara(slopes, number))
    labels = np.abs(slopes[:, None] - medoids).argmin(axis=1)
    while (sizes := np.bincount(labels)).min() < MIN_GROUP:
        smallest = sizes.argmin()
        gaps = np.abs(medoids - medoids[smallest])
        gaps[smallest] = np.inf
        labels[labels == smallest] = gaps.argmin()
        labels -= labels > smallest
        medoids = np.delete(medoids, smallest)
    return labels


def _log_factors(logs: sparse.csr_matrix, slopes: Floats, log_depth: Floats) -> Floats:
    """From the quantile curve of a group's most typical genes whose slope is most typical."""
    centred = slopes - slopes.mean()
    is_skewed = abs(np.mean(centred**3)) > 0.5 * np.mean(centred**2) ** 1.5
    target = _mode(slopes, margin=0) if is_skewed else slopes.mean()
    ranked = np.argsort(np.abs(slopes - target), kind="stable")
    pooled = logs[ranked[: int(np.ceil(POOLED_SHARE * len(slopes)))]]

    curves = _quantile_curves(pooled, log_depth)
    usable = curves.min(axis=1).round(DECIMALS) > 0
    curve_slopes = np.full(len(curves), float(UNUSABLE_SLOPE))
    bounds = len(log_depth) * np.arange(usable.sum() + 1)
    curve_slopes[usable] = median_slopes(
        np.tile(log_depth, usable.sum()), curves[usable].ravel(), bounds
    )
    best = np.abs(curve_slopes.round(DECIMALS) - target).argmin()
    return curves[best] - np.quantile(pooled.data, LEVELS[best % len(LEVELS)])


def _quantile_curves(pooled: sparse.csr_matrix, log_depth: Floats) -> Floats:
    """Fitted values in each cell, for each degree and within it each level."""
    # A cell's equal counts are one weighted observation, which shrinks UMI data many times.
    distinct, codes = np.unique(pooled.data, return_inverse=True)
    pairs, repeats = np.unique(pooled.indices * np.int64(len(distinct)) + codes, return_counts=True)
    cells, codes = np.divmod(pairs, len(distinct))
    degrees = max(1, min(MAX_DEGREE, len(np.unique(log_depth[cells])) - 1))
    powers = np.vander((log_depth - log_depth.mean()) / log_depth.std(), degrees + 1, True)
    basis = np.linalg.qr(powers)[0]
    basis /= basis[0, 0]
    curves = []
    for degree in range(1, degrees + 1):
        design = np.ascontiguousarray(basis[:, : degree + 1])
        fits = quantile_fits(design, cells, distinct[codes], repeats.astype(np.float64), LEVELS)
        curves.append(fits @ design.T)
    return np.concatenate(curves)


def _mode(values: Floats, margin: int) -> float:
    """The peak of a Gaussian density on 512 points, which reach `margin` bandwidths further."""
    ordered = np.sort(values)
    bandwidth = rule_of_thumb(ordered, np.array([0, len(values)]))[0]
    grid = np.linspace(ordered[0] - margin * bandwidth, ordered[-1] + margin * bandwidth, 512)
    density = np.exp(-0.5 * ((grid[:, None] - ordered) / bandwidth) ** 2).sum(axis=1)
    return float(grid[density.argmax()])


def _align_conditions(
    parts: tuple[sparse.csr_matrix, ...], raw: sparse.csr_matrix
) -> tuple[sparse.csr_matrix, ...]:
    """Give each quartile of genes the same median non-zero mean in every condition."""
    sums = np.array([np.bincount(part.indices, part.data, raw.shape[1]) for part in parts])
    detected = np.array([detecting_cells(part) for part in parts])
    with np.errstate(invalid="ignore"):
        ratios = sums / detected / (sums.sum(axis=0) / detected.sum(axis=0))
    scales = np.ones(ratios.shape)
    for tier in _expression_tiers(raw.T.tocsr(), 4):
        for condition in np.flatnonzero(detected[:, tier].any(axis=1)):
            scales[condition, tier] = np.nanmedian(ratios[condition, tier])
    return tuple(
        with_values(part, (part.data / scale[part.indices]).round(2))
        for part, scale in zip(parts, scales, strict=True)
    )
