"""The Wilcoxon rank-sum test, with Seurat's corrections for ties and continuity."""

import numpy as np
from scipy.special import ndtr

from scnormbench.arrays import Floats
from scnormbench.association.interface import Comparison, Effects, GroupTest
from scnormbench.association.ranks import centred_ranks
from scnormbench.association.regression import reciprocal
from scnormbench.errors import NotApplicable


def wilcoxon(comparison: Comparison) -> Effects:
    comparison.refuse_covariates("wilcoxon")
    result = comparison.result
    inside = comparison.groups.T.astype(np.float64)
    n_cells = inside.shape[1]
    n_inside = inside.sum(axis=1, keepdims=True)
    pairs = n_inside * (n_cells - n_inside)
    if not pairs.all():
        raise NotApplicable("wilcoxon needs a cell with counts in each group")
    effects = Effects.blank(comparison, is_logfc=result.has_log_scale)
    for span, block in result.values.gene_blocks(comparison.genes):
        ranks = centred_ranks(block)
        # The permutation variance of a rank sum, which accounts for ties.
        variance = pairs * np.einsum("ij,ij->j", ranks, ranks) / (n_cells * (n_cells - 1))
        z = (np.abs(inside @ ranks) - 0.5) * reciprocal(np.sqrt(variance))
        effects.p[:, span] = np.minimum(1, 2 * ndtr(-z))
        if result.scale == "log1p":
            # Seurat's fold change averages before it takes the log.
            mean_in, mean_out = _group_means(np.expm1(block), inside)
            effects.change[:, span] = np.log1p(mean_in) - np.log1p(mean_out)
        else:
            effects.change[:, span] = np.subtract(*_group_means(block, inside))
    return effects


def _group_means(block: Floats, inside: Floats) -> tuple[Floats, Floats]:
    sums, size = inside @ block, inside.sum(axis=1, keepdims=True)
    return sums / size, (block.sum(axis=0) - sums) / (len(block) - size)


TESTS = (GroupTest("wilcoxon", "rank-sum test, as in Seurat", wilcoxon),)
