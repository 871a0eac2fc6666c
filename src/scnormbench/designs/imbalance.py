"""How two groups differ in ways that are not a change of each gene's own expression."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scnormbench.arrays import Bools, Floats
from scnormbench.association.saturation import saturation
from scnormbench.matrix.values import Values

# A gene's ratio between the groups is only trusted if each would hold this many of its counts.
FEWEST_EXPECTED = 20


@dataclass(frozen=True)
class Imbalance:
    """`depth` is the typical gene's mean count in the case group over that in the rest.

    `composition` is the same ratio for whole cells, over `depth`. `carriers` is 1 for all genes
    but the few that account for it, where it is their own ratio over `depth`. `saturation` is the
    log ratio that a gene's abundance explains, which `composition` and `carriers` leave out.
    """

    case_share: float
    depth: float
    composition: float
    carriers: Floats
    saturation: Floats

    @classmethod
    def measure(cls, counts: Values, in_case: Bools) -> "Imbalance":
        sizes = np.array([in_case.sum(), (~in_case).sum()])
        sums = counts.transposed_times(np.column_stack([in_case, ~in_case]).astype(np.float64)).T
        means = (sums + 0.5) / sizes[:, None]
        totals = sums.sum(axis=1)
        trusted = sums.sum(axis=0) * totals.min() / totals.sum() >= FEWEST_EXPECTED
        typical = (
            (means[0] / means[1])[trusted]
            if trusted.sum() >= 10
            else totals[0] / totals[1] * sizes[1] / sizes[0]
        )
        depth = float(np.median(typical))
        shortfall = saturation(means[0], means[1], depth)
        means[0] /= np.exp(shortfall)
        ratios = means[0] / means[1]
        overall = float(sums[0] @ np.exp(-shortfall) / sizes[0] / (totals[1] / sizes[1]))
        excess = (means[0] / depth - means[1]) * np.sign(overall - depth) * trusted
        needed = abs(overall / depth - 1) * totals[1] / sizes[1]
        order = np.argsort(-excess)[: int((excess > 0).sum())]
        largest = order[np.cumsum(excess[order]) - excess[order] / 2 <= needed]
        carriers = np.ones(len(ratios))
        carriers[largest] = ratios[largest] / depth
        return cls(float(in_case.mean()), depth, overall / depth, carriers, shortfall)

    @classmethod
    def twofold(cls, n_genes: int) -> "Imbalance":
        return cls(0.5, 0.5, 1.0, np.ones(n_genes), np.zeros(n_genes))

    @classmethod
    def worst_of(cls, several: Sequence["Imbalance"]) -> "Imbalance":
        """The most uneven sizes, the widest gap in depth and the largest shift, all at once."""
        size = max(several, key=lambda each: abs(each.case_share - 0.5))
        depth = max(several, key=lambda each: abs(np.log(each.depth)))
        shift = max(several, key=lambda each: abs(np.log(each.composition)))
        return cls(
            size.case_share, depth.depth, shift.composition, shift.carriers, depth.saturation
        )

    def kept_reads(self) -> Floats:
        """The thinning that gives each gene its ratio: for the case group, then the rest."""
        return thinning_for(self.depth * np.ones_like(self.carriers)) * thinning_for(self.carriers)


def thinning_for(ratios: Floats) -> Floats:
    """Reads can only be taken away, so a rise in the case group is a fall in the rest."""
    return np.minimum(1, [ratios, 1 / ratios])
