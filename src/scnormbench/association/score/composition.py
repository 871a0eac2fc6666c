"""The shift that all unchanged genes share when other genes take more or less of a cell's reads."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from scnormbench.association.negative_binomial import dense_blocks
from scnormbench.association.score.statistic import Contrast, Scores

FEWEST_GENES = 20
MOST_GENES = 2_000
# Tukey's constant: genes further than this many standard errors from the shift have no say.
BIWEIGHT_LIMIT = 4.685


def correct_composition(by_gene: sparse.csr_matrix, contrast: Contrast) -> tuple[Contrast, float]:
    """Rescale the case cells' sizes so that the typical gene of genes × cells is unchanged.

    Also returns the variance of the log of that correction. The median ratio alone is biased
    where counts are low and skewed, so it is refined until the genes' scores centre on 0.
    """
    if by_gene.shape[0] < FEWEST_GENES:
        return contrast, 0.0
    by_gene = by_gene[:: -(-by_gene.shape[0] // MOST_GENES)]
    sides = np.column_stack([contrast.in_case, ~contrast.in_case]).astype(np.float64)
    log_rates = np.log((by_gene @ sides + 0.5) / (contrast.sizes @ sides))
    contrast = _shifted(contrast, float(np.median(log_rates[:, 0] - log_rates[:, 1])))
    for _ in range(10):
        step, variance = _remaining_shift(by_gene, contrast)
        contrast = _shifted(contrast, step)
        # The step is a linear extrapolation, which is accurate once it is small.
        if abs(step) < 0.05:
            break
    return contrast, variance


def _shifted(contrast: Contrast, shift: float) -> Contrast:
    return replace(contrast, sizes=contrast.sizes * np.exp(shift * contrast.in_case))


def _remaining_shift(by_gene: sparse.csr_matrix, contrast: Contrast) -> tuple[float, float]:
    z, precision = np.empty((2, by_gene.shape[0]))
    for span, counts in dense_blocks(by_gene):
        scores = Scores(counts, contrast)
        deviation = np.sqrt(scores.variance + 1e-300)
        z[span], precision[span] = scores.score / deviation, scores.slope / deviation
    z, precision = z[precision > 0.1], precision[precision > 0.1]
    if len(z) < FEWEST_GENES:
        return 0.0, 0.0
    shift = np.sort(z / precision)[len(z) // 2]
    for _ in range(30):
        left = z - shift * precision
        weights = np.maximum(1 - (left / BIWEIGHT_LIMIT) ** 2, 0) ** 2
        shift += weights @ left / (weights @ precision)
    return float(shift), float(weights.sum() / (weights @ precision) ** 2)
