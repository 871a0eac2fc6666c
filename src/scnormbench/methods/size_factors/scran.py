"""scran's deconvolution: factors of pools of cells, solved for the cells."""

import numpy as np
from scipy import sparse

from scnormbench.arrays import Floats, Ints
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.methods.result import Normalized, from_size_factors
from scnormbench.methods.size_factors.groups import dealt, members
from scnormbench.methods.size_factors.medians import window_medians
from scnormbench.methods.size_factors.scran_repair import repaired

POOL_SIZES = range(21, 102, 5)
# The weight of the equations that pull towards the library size and make the system full rank.
RIDGE = 1e-6
POOLS_AT_ONCE = 256


def scran(counts: Counts, labels: Ints, min_mean: float, max_cluster_size: int) -> Normalized:
    """`min_mean` of 0 chooses the gene filter from the depth."""
    min_mean = min_mean or (1.0 if np.median(counts.depth) >= 100_000 else 0.1)
    parts = [part for cells in members(labels) for part in dealt(cells, max_cluster_size)]
    factors = np.empty(counts.shape[0])
    profiles, n_repaired = [], 0
    for cells in parts:
        matrix, depth = counts.matrix[cells], counts.depth[cells]
        profile = matrix.T @ (1 / depth) * depth.mean() / len(cells)
        genes = np.flatnonzero(profile >= min_mean)
        if len(genes) == 0:
            raise NotApplicable(
                f"scran needs a gene with a mean count of {min_mean:g} (min_mean) in each cluster"
            )
        kept = matrix[:, genes]
        estimates = _deconvolve(kept, depth, profile[genes])
        n_repaired += int(np.count_nonzero(estimates <= 0))
        factors[cells] = repaired(estimates, np.diff(kept.indptr))
        profiles.append(profile)
    reference = max(profiles, key=np.count_nonzero)
    for cells, profile in zip(parts, profiles, strict=True):
        factors[cells] *= _scale_against(profile, reference, min_mean)
    return from_size_factors(
        counts,
        factors,
        cell_info={"cluster": labels + 1} if labels.any() else {},
        notes={"min_mean": min_mean, "repaired_cells": n_repaired},
    )


def _deconvolve(matrix: sparse.csr_matrix, depth: Floats, profile: Floats) -> Floats:
    """Pools are windows on a ring, so the least-squares system is circulant."""
    n_cells = len(depth)
    ranked = np.argsort(depth, kind="stable")
    ring = np.concatenate([ranked[::2], ranked[1::2][::-1]])
    sizes = np.array([size for size in POOL_SIZES if size <= n_cells], dtype=np.int64)
    windows = np.fft.rfft(np.arange(n_cells) < sizes[:, None])
    pooled = np.fft.rfft(_pool_factors(matrix, depth, profile, ring, sizes))
    prior = np.fft.rfft(np.full(n_cells, 1 / profile.sum()))
    spectrum = (windows * pooled).sum(axis=0) + RIDGE * prior
    spectrum /= (np.abs(windows) ** 2).sum(axis=0) + RIDGE
    return np.fft.irfft(spectrum, n_cells)[np.argsort(ring)] * depth


def _pool_factors(
    matrix: sparse.csr_matrix, depth: Floats, profile: Floats, ring: Ints, sizes: Ints
) -> Floats:
    """Sizes × starts: the median over genes of a pool's summed shares over the profile."""
    n_cells = len(ring)
    medians = np.empty((len(sizes), n_cells))
    for first in range(0, n_cells, POOLS_AT_ONCE):
        number = min(POOLS_AT_ONCE, n_cells - first)
        # The cell before the first pool is here only to be subtracted.
        cells = ring.take(np.arange(first - 1, first + number + sizes.max(initial=0)), mode="wrap")
        running = matrix[cells].toarray()
        running /= depth[cells, None]
        running /= profile
        for row in range(1, len(running)):
            running[row] += running[row - 1]
        medians[:, first : first + number] = window_medians(running, sizes, number)
    return medians


def _scale_against(profile: Floats, reference: Floats, min_mean: float) -> float:
    total, reference_total = profile.sum(), reference.sum()
    means = (profile / total + reference / reference_total) / 2 * (total + reference_total) / 2
    ours, theirs = profile[means >= min_mean], reference[means >= min_mean]
    if not (ours.any() and theirs.any()):
        raise NotApplicable("scran's clusters share no expressed gene, so they cannot be aligned")
    with np.errstate(divide="ignore"):
        median = np.median(ours / theirs)
    return float(median if 0 < median < np.inf else ours.sum() / theirs.sum())
