"""Which pairs of method and test are calibrated, and the order in which to prefer them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from scnormbench.arrays import Floats
from scnormbench.summary.standings import duel

MOST_FALSE_POSITIVES = 0.06
MOST_FALSE_POSITIVES_WITH_WORST = 0.07
MOST_FALSE_DISCOVERIES = 0.5
# A pair ties with the best only if it keeps this share of its power, however noisy the difference.
TIE_SHARE = 0.95
NEGLIGIBLE_POWER = 0.03


@dataclass(frozen=True)
class Candidate:
    """A pair's scores by replicate, on cases of `cells` cells."""

    method: str
    test: str
    cells: int
    false_positives: Floats = field(repr=False)
    false_discoveries: Floats = field(repr=False)
    power: Floats = field(repr=False)

    @property
    def name(self) -> str:
        return f"{self.method} with {self.test}"

    @property
    def is_calibrated(self) -> bool:
        return bool(
            _without_worst(self.false_positives) <= MOST_FALSE_POSITIVES
            and self.false_positives.mean() <= MOST_FALSE_POSITIVES_WITH_WORST
            and _without_worst(self.false_discoveries) <= MOST_FALSE_DISCOVERIES
        )

    @property
    def numbers(self) -> str:
        return (
            f"{self.false_positives.mean():.1%} false positives, "
            f"{self.false_discoveries.mean():.1f} false discoveries "
            f"and {self.power.mean():.0%} power"
        )

    def ties_with(self, best: "Candidate") -> bool:
        close = self.power.mean() >= TIE_SHARE * best.power.mean()
        return bool(close and duel(-self.power, -best.power, NEGLIGIBLE_POWER) > 0)


def _without_worst(replicates: Floats) -> float:
    """Genes move together, so one unlucky split in several gives even an exact test a burst."""
    return float(np.sort(replicates)[: max(1, len(replicates) - 1)].mean())


def candidates(
    replicates: pd.DataFrame, cells: int, methods: Sequence[str], tests: Sequence[str]
) -> list[Candidate]:
    """From one suite's rows of `replicates.tsv`, in the order of `methods` and then `tests`."""
    values = {
        key: rows["value"].to_numpy()
        for key, rows in replicates.groupby(["method", "test", "metric"])
    }
    return [
        Candidate(
            method,
            test,
            cells,
            *(values[method, test, name] for name in ("fpr", "false_discoveries", "power")),
        )
        for method in methods
        for test in tests
        if (method, test, "power") in values
    ]


def in_order_of_merit(simplest_first: Sequence[Candidate]) -> list[Candidate]:
    """The calibrated pairs by power. Of those that tie with the best, the simplest goes first."""
    # Pairs can be one test in effect, such as a count test under any scaling by depth.
    distinct: dict[bytes, Candidate] = {}
    for pair in simplest_first:
        distinct.setdefault(np.hstack([pair.false_positives, pair.power]).tobytes(), pair)
    left = [pair for pair in distinct.values() if pair.is_calibrated]
    ordered = []
    while left:
        best = max(left, key=lambda pair: pair.power.mean())
        ordered.append(next(pair for pair in left if pair.ties_with(best)))
        left = [pair for pair in left if pair is not ordered[-1]]
    return ordered
