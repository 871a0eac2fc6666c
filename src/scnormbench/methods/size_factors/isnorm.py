"""ISnorm: factors from a set of genes that keep their ratios from cell to cell."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import fdtr

from scnormbench.arrays import ALL, Bools, Floats, Ints
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.methods.result import Normalized, from_size_factors
from scnormbench.methods.size_factors.excluded_genes import is_mitochondrial_or_spike_in
from scnormbench.methods.size_factors.ratio_dispersion import RatioDispersion, dispersion

MIN_POOL = 50
CORE_SIZE = 5
TARGET_STEP = 5
BASELINE_INSTABILITY = 0.1
ALPHA = 0.05


@dataclass(frozen=True)
class Fit:
    """One candidate set's result in each cell. Instability is NaN below two detected genes."""

    factors: Floats
    instability: Floats
    detected: Ints

    @property
    def mean_instability(self) -> float:
        return float(np.nanmean(self.instability))


def isnorm(counts: Counts, detection_rate: float, exclude: bool) -> Normalized:
    pool = _pool(counts, detection_rate, exclude)
    pooled = np.empty((len(pool), counts.shape[0]))
    for cells, block in counts.source.take(ALL, pool).row_blocks():
        dense = block.toarray()
        pooled[:, cells] = np.where(dense > 0, dense, np.nan).T
    candidates = candidate_sets(RatioDispersion(pooled), len(pool))
    fits = [_fit(pooled[genes]) for genes in candidates]
    baseline, chosen = _choose(fits)

    members = np.zeros((counts.shape[1], len(candidates)), dtype=bool)
    for number, genes in enumerate(candidates):
        members[pool[genes], number] = True
    listed = np.full(len(members), "", dtype=object)
    listed[pool] = [",".join(map(str, np.flatnonzero(row) + 1)) for row in members[pool]]
    return from_size_factors(
        counts,
        fits[chosen].factors,
        cell_info={"instability": fits[chosen].instability},
        gene_info={
            "chosen": members[:, chosen],
            "first_candidate": (members.argmax(axis=1) + 1) * members.any(axis=1),
            # The largest cluster can change as the radius grows, so sets need not be nested.
            "candidates": listed,
        },
        notes={
            "pool_size": len(pool),
            "candidate_sizes": members.sum(axis=0),
            "candidate_instabilities": np.array([fit.mean_instability for fit in fits]),
            "baseline_candidate": baseline + 1,
            "chosen_candidate": chosen + 1,
        },
    )


def _pool(counts: Counts, detection_rate: float, exclude: bool) -> Ints:
    pool = np.flatnonzero(counts.detection_rates > detection_rate)
    if exclude:
        pool = pool[~is_mitochondrial_or_spike_in(counts.var.iloc[pool])]
    if len(pool) < MIN_POOL:
        raise NotApplicable(
            f"ISnorm needs {MIN_POOL} genes detected in over {100 * detection_rate:g}% of cells"
            f"{', not counting mitochondrial genes and spike-ins' if exclude else ''}, "
            f"and there are {len(pool)}"
        )
    return pool


def candidate_sets(distances: RatioDispersion, n_genes: int) -> list[Ints]:
    """The largest cluster, each time a growing radius takes it past another multiple of five."""
    unit = distances.smallest()
    if np.isinf(unit):
        raise NotApplicable("ISnorm cannot rank genes whose ratios do not vary between cells")
    target, last_target = TARGET_STEP, TARGET_STEP * (n_genes // 25)
    candidates = []
    while True:
        while len(largest_cluster(distances.within(10 * unit))) < target:
            if unit > distances.ceiling():
                raise NotApplicable("too few of ISnorm's genes are detected in the same cells")
            unit *= 10
        # Step 100 is the radius just tested, written so that rounding cannot miss it.
        for step in range(2, 102):
            cluster = largest_cluster(distances.within(unit * (1 + 9 * step / 100)))
            if len(cluster) >= target:
                candidates.append(cluster)
                target = TARGET_STEP * (len(cluster) // TARGET_STEP + 1)
                if target > last_target:
                    return candidates


def largest_cluster(neighbours: Bools) -> Ints:
    """DBSCAN's largest cluster. Ties, and genes that border on several, go to the earliest."""
    core = np.flatnonzero(neighbours.sum(axis=1) >= CORE_SIZE)
    if len(core) == 0:
        return core
    reach = neighbours[core]
    number, components = connected_components(sparse.csr_matrix(reach[:, core]), directed=False)
    labels = np.full(len(neighbours), number)
    for component in reversed(range(number)):
        labels[reach[components == component].any(axis=0)] = component
    return np.flatnonzero(labels == np.bincount(labels)[:number].argmax())


def _fit(counts: Floats) -> Fit:
    """`counts` is the set's genes × cells, with NaN for zero."""
    totals = np.nansum(counts, axis=0)
    reference = np.nanmean(counts / (totals / np.median(totals[totals > 0])), axis=1)
    factors, spread = dispersion(np.ascontiguousarray(counts.T) / reference)
    return Fit(factors, spread * np.log10(2), np.count_nonzero(counts > 0, axis=0))


def _choose(fits: list[Fit]) -> tuple[int, int]:
    """The baseline, and the last candidate that is less stable than it in few enough cells."""
    stable = [i for i, fit in enumerate(fits) if fit.mean_instability < BASELINE_INSTABILITY]
    first = max(stable, default=0)
    baseline = fits[first]
    if lacking := np.count_nonzero(baseline.detected < 2):
        raise NotApplicable(
            f"{lacking} of {len(baseline.detected)} cells have a count in fewer than two genes "
            "of ISnorm's baseline set"
        )

    def passes(fit: Fit) -> bool:
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = (baseline.instability / fit.instability) ** 2
        p = fdtr(baseline.detected - 1, fit.detected - 1, ratios)
        return bool((fit.detected >= 2).all() and np.mean(p < ALPHA) < ALPHA)

    return first, next(i for i in reversed(range(len(fits))) if i == first or passes(fits[i]))
