"""Testing two groups among a case's cells, and scoring the calls against known DE genes."""

from collections.abc import Iterable

import numpy as np

from scnormbench.arrays import Bools, Floats, Ints
from scnormbench.association.interface import Comparison
from scnormbench.association.multiplicity import benjamini_hochberg
from scnormbench.errors import NotApplicable
from scnormbench.scoring.trial import Trial

FDR = 0.05


class Contrast:
    """The trial's test of side 1 against side 0. Other cells were normalized, but take no part."""

    def __init__(self, trial: Trial, side: Ints) -> None:
        assert trial.test is not None, "the suite declares no test"
        cells, result = np.flatnonzero(side >= 0), trial.outcome.result
        if min(np.sum(side == 0), np.sum(side == 1)) < 2:
            raise NotApplicable("a group has fewer than two cells")
        compared = result if len(cells) == len(side) else result.subset(cells)
        effects = trial.test.run(Comparison(compared, side[cells, None] == 1, trial.outcome.genes))
        self.change, self.p, self.is_logfc = effects.change[0], effects.p[0], effects.is_logfc
        tested = np.ones(len(self.p), dtype=bool) if effects.tested is None else effects.tested[0]
        self.q = np.ones(len(self.p))
        self.q[tested] = benjamini_hochberg(self.p[tested])


def call_scores(called: Bools, is_de: Bools, right_way: Bools, n_de: int) -> dict[str, float]:
    """`n_de` includes DE genes that the method did not return, which count as missed.

    `paper_f1` takes precision as TPR / (TPR + FPR), which ignores how rare DE genes are.
    """
    found = np.sum(called & is_de & right_way)
    sensitivity = found / n_de
    false_rate = called[~is_de].mean() if not is_de.all() else np.nan
    return {
        "f1": 2 * found / (n_de + called.sum()),
        "sensitivity": sensitivity,
        "specificity": 1 - false_rate,
        "paper_f1": 2 * sensitivity / (1 + sensitivity + false_rate),
    }


def nonzero_logfc(blocks: Iterable[Floats], side: Ints) -> Floats:
    """By gene, the mean log of the positive values on side 1, less that on side 0."""
    members = np.array([side == 0, side == 1], dtype=np.float64)
    changes = []
    for block in blocks:
        positive = block > 0
        sizes = members @ positive
        means = members @ np.log(np.where(positive, block, 1)) / np.where(sizes, sizes, np.nan)
        changes.append(means[1] - means[0])
    return np.concatenate(changes)
