"""How the real groups differ, so that a null can lose the differences in mean and keep the rest."""

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.arrays import Bools, Floats
from scnormbench.association.group_tests.nb_score import FEWEST_EXPECTED
from scnormbench.association.group_tests.pseudobulk import on_pools
from scnormbench.association.interface import Comparison
from scnormbench.designs.contrasts import nuisance
from scnormbench.designs.imbalance import thinning_for
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts, as_counts
from scnormbench.matrix.covariates import Absorbed
from scnormbench.matrix.parts import gene_totals, part_of, rows_of
from scnormbench.methods.result import Normalized
from scnormbench.suites.own_de.mimic import split_cells, thin_groups

# Groups differ in spread if their dispersions are this many times as far apart as shuffled ones.
NOTABLE_SPREAD, SHUFFLES, MOST_GENES = 1.25, 4, 1000
# A gene beyond this z is taken to differ between the real groups of samples.
REAL_EFFECT = 2.5
FOUNDING_CELLS = 20


def in_spread(
    counts: AnnData, labels: pd.DataFrame, in_case: Bools, depth: float, rng: np.random.Generator
) -> float:
    """How far the groups' dispersions are apart, over the most that shuffled labels give."""
    from scnormbench.association.score.classes import Classes
    from scnormbench.association.score.spread import Spread
    from scnormbench.association.score.statistic import GroupSums, Scores

    totals = gene_totals(rows_of(counts))
    share = min(in_case.mean(), 1 - in_case.mean()) * min(depth, 1 / depth)
    genes = np.argsort(-totals)[: min(MOST_GENES, int((totals * share >= FEWEST_EXPECTED).sum()))]
    if len(genes) == 0:
        return 1.0
    kept = thinning_for(np.full(len(genes), 1 / depth))
    levelled = thin_groups(part_of(counts, genes=np.sort(genes)), in_case, kept, rng)
    left, absorbed = Counts.from_anndata(levelled), Absorbed.of(nuisance(labels), len(in_case))
    shuffles = [split_cells(labels, in_case.mean(), in_case, rng) for _ in range(SHUFFLES)]
    splits = [Classes.of(marks, absorbed, left.depth + 1) for marks in (in_case, *shuffles)]
    sums = [
        [Scores.of(*batch, classes, full=False).groups for classes in splits]
        for batch in map(left.by_gene, left.gene_batches(np.arange(len(genes))))
    ]
    real, *shuffled = (Spread(GroupSums(*each)).distance() for each in np.concatenate(sums, axis=2))
    return real / max(*shuffled, 1e-9)


def ratios(counts: AnnData, labels: pd.DataFrame, in_case: Bools) -> Floats:
    """Of the groups' mean counts, by gene, from a negative binomial fit with the batches."""
    from scnormbench.association.score.classes import Classes
    from scnormbench.association.score.statistic import Scores

    raw = Counts.from_anndata(counts)
    depth, detected = raw.depth + 1, np.flatnonzero(raw.gene_totals)
    absorbed = Absorbed.of(nuisance(labels), len(depth))
    classes, logfc = Classes.of(in_case, absorbed, depth), np.zeros(counts.n_vars)
    for chosen, scores in Scores.in_parts(raw, detected, classes):
        logfc[detected[chosen]] = scores.logfc
    return np.exp(logfc) * depth[in_case].mean() / depth[~in_case].mean()


def well_founded(counts: AnnData, in_case: Bools) -> Bools:
    """Genes whose mean rests on enough cells in both groups, or else the better half.

    A resample that misses a gene's few large counts has truly lost its mean, under any test.
    """
    from scnormbench.association.group_sums import Groups

    raw = Counts.from_anndata(counts)
    shares = raw.scaled(np.maximum(raw.depth, 1), log=False)
    sums, squares = Groups(np.column_stack([in_case, ~in_case])).moments(shares)[:, :2]
    cells = (sums**2 / (squares + 1e-100)).min(axis=0)
    return cells >= min(FOUNDING_CELLS, np.median(cells))


def between_samples(counts: AnnData, labels: pd.DataFrame, in_case: Bools) -> Floats:
    """By gene, the part of a clear log fold change that is beyond its standard error.

    No change is where most genes agree, which holds when many others move one way.
    """
    raw, genes = as_counts(counts), np.arange(counts.n_vars)
    batches, samples = nuisance(labels), pd.factorize(labels["sample"])[0]
    result = Normalized(raw, raw.source, scale="counts")
    try:
        effects = on_pools("stable", Comparison(result, in_case[:, None], genes, batches, samples))
    except NotApplicable:
        return np.zeros(counts.n_vars)
    size = np.fmax(np.abs(effects.z[0]), 1)
    return np.where(size > REAL_EFFECT, effects.change[0] * (1 - 1 / size), 0)
