"""The shift that all unchanged genes share when other genes take more or less of a cell's reads."""

from dataclasses import dataclass

import numpy as np

from scnormbench.arrays import Bools, Floats, Ints
from scnormbench.association.saturation import saturation
from scnormbench.association.score.classes import Classes
from scnormbench.association.score.spread import Spread
from scnormbench.association.score.statistic import Scores
from scnormbench.matrix.counts import Counts

FEWEST_GENES = 20
MOST_GENES = 2_000
# The standard error of a log fold change, beyond which a gene has no say in the shift.
LARGEST_ERROR = 1.0
# Tukey's constant: genes further than this many standard errors from the shift have no say.
BIWEIGHT_LIMIT = 4.685


@dataclass(frozen=True)
class Shared:
    """What genes have in common. In `classes`, the typical gene is unchanged.

    `offset_variance` is that of the log of the factor by which the case cells' sizes were rescaled,
    and `gap` the groups' common gap in dispersion. `saturation` is by gene.
    """

    classes: Classes
    offset_variance: float
    gap: float
    saturation: Floats


def shared_by_genes(counts: Counts, genes: Ints, classes: Classes) -> Shared:
    """From `genes`, which must have enough counts.

    The median ratio alone is biased where counts are low and skewed, so it is refined until the
    genes' scores centre on 0.
    """
    if len(genes) < FEWEST_GENES:
        return Shared(classes, 0.0, 0.0, np.zeros(counts.shape[1]))
    by_gene, columns = counts.by_gene(genes := genes[:: -(-len(genes) // MOST_GENES)])
    is_precise = _is_precise(Scores.of(by_gene, columns, classes, full=False))
    genes, columns = genes[is_precise], columns[is_precise]
    sides = np.column_stack([classes.in_case, ~classes.in_case]).astype(np.float64)
    sums, cells = (
        counts.source.transposed_times(sides[classes.of_cell]) + 0.5,
        classes.cells @ sides,
    )
    log_rates = np.log(sums[genes] / (classes.sizes @ sides))
    classes = classes.shifted(float(np.median(log_rates[:, 0] - log_rates[:, 1])))
    case_depth, rest_depth = classes.sizes @ sides / cells
    case_means, rest_means = (sums / cells).T
    shortfall = saturation(case_means, rest_means, case_depth / rest_depth)
    for _ in range(10):
        scores = Scores.of(by_gene, columns, classes, full=False)
        scores = scores._replace(score=scores.score - shortfall[genes] * scores.slope)
        spread = Spread(scores.groups)
        gap = spread.common_gap()
        step, variance = _remaining_shift(scores, spread.excess(gap, scores.variance).variance)
        classes = classes.shifted(step)
        # The step is a linear extrapolation, which is accurate once it is small.
        if abs(step) < 0.05:
            break
    return Shared(classes, variance, gap, shortfall)


def _is_precise(scores: Scores) -> Bools:
    """A few cells mostly miss a gene that comes in rare bursts, and no shift can centre it."""
    errors = np.sqrt(scores.variance) / (scores.slope + 1e-100)
    return errors <= max(LARGEST_ERROR, np.sort(errors)[FEWEST_GENES - 1])


def _remaining_shift(scores: Scores, excess: Floats) -> tuple[float, float]:
    deviation = np.sqrt(scores.variance + excess + 1e-300)
    z, precision = scores.score / deviation, scores.slope / deviation
    z, precision = z[precision > 0.1], precision[precision > 0.1]
    if len(z) < FEWEST_GENES:
        return 0.0, 0.0
    shift = np.sort(z / precision)[len(z) // 2]
    for _ in range(30):
        left = z - shift * precision
        weights = np.maximum(1 - (left / BIWEIGHT_LIMIT) ** 2, 0) ** 2
        shift += weights @ left / (weights @ precision)
    return float(shift), float(weights.sum() / (weights @ precision) ** 2)
