"""A negative binomial score test that holds under unequal depth, size and composition."""

import numpy as np

from scnormbench.association.count_inputs import method_sizes
from scnormbench.association.interface import Comparison, Effects, GroupTest
from scnormbench.association.multiplicity import benjamini_hochberg
from scnormbench.association.tails import p_of_z
from scnormbench.errors import NotApplicable
from scnormbench.matrix.covariates import Absorbed

FEWEST_EXPECTED = 10
# Rarer genes can show only as markers of the smaller group. They are a family of their own, with
# this false discovery rate, or their number would cost the others a fifth of their power.
MARKER_Q = 0.01
# That family has the genes whose cells would all be in the smaller group with at most this chance.
MARKER_P = 1e-6
# Genes of one abundance do not saturate alike. This is the standard deviation, over the mean.
SATURATION_SPREAD = 0.5


def nb_score(comparison: Comparison) -> Effects:
    from scnormbench.association.score.classes import Classes
    from scnormbench.association.score.composition import shared_by_genes
    from scnormbench.association.score.significance import deviates
    from scnormbench.association.score.statistic import Scores

    counts, genes = comparison.result.counts, comparison.genes
    sizes = method_sizes(comparison.result, "nb_score")
    sizes = counts.depth if sizes is None else sizes
    nuisance = Absorbed.of(comparison.covariates, len(sizes))
    logfc, z = np.full((2, comparison.groups.shape[1], len(genes)), np.nan)
    for row, in_case in enumerate(comparison.groups.T):
        classes = Classes.of(in_case, nuisance, sizes)
        share = min(sizes @ in_case, sizes @ ~in_case) / sizes.sum()
        expected = counts.gene_totals * share
        is_rare = expected < FEWEST_EXPECTED
        shared = shared_by_genes(counts, np.flatnonzero(~is_rare), classes)
        could_mark = share**counts.detecting_cells <= MARKER_P
        testable = np.flatnonzero((~is_rare | could_mark)[genes])
        # Covariates can use up a gene's counts, as when only a batch of one group has any.
        needed = np.where(is_rare, expected / 20, FEWEST_EXPECTED / 4)[genes]
        for places, raw in Scores.in_parts(counts, genes[testable], shared.classes):
            chosen = testable[places]
            shortfall = shared.saturation[genes[chosen]]
            scores = raw._replace(score=raw.score - shortfall * raw.slope)
            offset_variance = shared.offset_variance + (SATURATION_SPREAD * shortfall) ** 2
            found = deviates(scores, offset_variance, shared.gap)
            z[row, chosen] = np.where(scores.counts_compared >= needed[chosen], found, np.nan)
            logfc[row, chosen] = scores.logfc - shortfall
        rare = np.flatnonzero(is_rare[genes] & ~np.isnan(z[row]))
        z[row, rare[benjamini_hochberg(p_of_z(z[row, rare])) > MARKER_Q]] = np.nan
    if z.size and np.isnan(z).all():
        raise NotApplicable(
            f"nb_score tests genes of which the smaller group expects {FEWEST_EXPECTED} counts,"
            " or that mark it, and there is none"
        )
    return Effects.of_tested(logfc, z)


TESTS = (
    GroupTest(
        "nb_score",
        "negative binomial score test on counts, corrected for composition and heavy tails",
        nb_score,
        slow=True,
        title="NB score test",
    ),
)
