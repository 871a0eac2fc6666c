"""Scoring p-values that should be uniform."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import inf

import numpy as np
import pandas as pd
from scipy.special import kolmogorov

from scnormbench.arrays import Bools, Floats
from scnormbench.association.multiplicity import benjamini_hochberg
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.tally import POOLED, Estimate, Tally

LEVEL = 0.05
HISTOGRAM_BINS = 20

NULL_METRICS = (
    Metric(
        "ks_d",
        "KS distance",
        "Largest gap between the distribution of the null p-values and the uniform one.",
        0,
        (0, 1),
    ),
    Metric(
        "ks_p",
        "KS p-value",
        "Shown because the papers do. It falls to 0 for any method given enough tests.",
        1,
        (0, 1),
    ),
    Metric("fpr", "False-positive rate", "Share of null p-values below 0.05.", LEVEL, (0, 1)),
    Metric(
        "false_discoveries",
        "False discoveries",
        "Null tests called significant at a false discovery rate of 5%, in one replicate.",
        0,
        (0, inf),
    ),
)


class NullTally(Tally):
    """Also pools null p-values over replicates, as the KS test needs."""

    def __init__(self) -> None:
        super().__init__()
        self._null: dict[str, list[Floats]] = defaultdict(list)

    def add_null(self, p: Floats, strata: Mapping[str, Bools]) -> None:
        """One replicate's p-values, with the members of each stratum. NaN is not tested."""
        tested = np.isfinite(p)
        for stratum, members in {POOLED: tested, **strata}.items():
            chosen = p[members & tested]
            self._null[stratum].append(chosen.astype(np.float32))
            self.add("fpr", np.mean(chosen < LEVEL) if len(chosen) else np.nan, stratum)
        self.add("false_discoveries", discoveries(p[tested]))

    def estimates(self) -> Iterator[Estimate]:
        yield from super().estimates()
        for stratum, replicates in self._null.items():
            if size := sum(map(len, replicates)):
                distance = Estimate.mean_of("ks_d", stratum, ks_deviations(replicates))
                yield distance
                value, low, high = (
                    ks_p(d, size) for d in (distance.value, distance.high, distance.low)
                )
                yield Estimate("ks_p", stratum, value, low, high, np.empty(0))

    def tables(self) -> dict[str, pd.DataFrame]:
        p = np.sort(np.concatenate(self._null[POOLED] or [np.empty(0)]))
        if len(p) == 0:
            return super().tables()
        density, edges = np.histogram(p, HISTOGRAM_BINS, (0, 1), density=True)
        ranks = np.unique(np.geomspace(1, len(p), 50).round().astype(int))
        observed = np.maximum(p[ranks - 1], np.finfo(np.float32).tiny)
        return super().tables() | {
            "histogram": pd.DataFrame({"p": (edges[:-1] + edges[1:]) / 2, "density": density}),
            "qq": pd.DataFrame(
                {"expected": -np.log10(ranks / (len(p) + 1)), "observed": -np.log10(observed)}
            ),
        }


def discoveries(p: Floats) -> int:
    """The number of tests with a Benjamini–Hochberg q-value of at most `LEVEL`."""
    # Larger p-values cannot be called, so they count only in the total and need no sorting.
    small = p[p <= LEVEL]
    return int((benjamini_hochberg(small) * len(p) <= LEVEL * len(small)).sum())


def ks_deviations(replicates: list[Floats]) -> Floats:
    """Each replicate's gap from uniform at the p where the pooled gap is widest.

    They are signed, and centred so that their mean is the KS distance of the pooled p-values.
    """
    pooled = np.sort(np.concatenate(replicates))
    above = np.arange(1, len(pooled) + 1) / len(pooled) - pooled
    below = 1 / len(pooled) - above
    is_above = above.max() >= below.max()
    gaps = above if is_above else below
    at = pooled[gaps.argmax()]
    deviations = np.array(
        [
            np.nan if len(p) == 0 else np.mean(p <= at) - at if is_above else at - np.mean(p < at)
            for p in replicates
        ]
    )
    return deviations - np.nanmean(deviations) + gaps.max()


def ks_p(distance: float, size: int) -> float:
    """Kolmogorov's limit, with Stephens's correction for finite samples."""
    root = np.sqrt(size)
    return float(kolmogorov(np.maximum(distance, 0) * (root + 0.12 + 0.11 / root)))
