"""Scoring p-values that should be uniform."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import inf

import numpy as np
import pandas as pd

from scnormbench.arrays import ALL, Floats, Selection
from scnormbench.experiment.metric import Metric
from scnormbench.experiment.tally import POOLED, Estimate, Tally
from scnormbench.metrics.calibration import (
    LEVEL,
    discoveries,
    ks_deviations,
    ks_p,
    pooled_in_order,
    share_below,
)

HISTOGRAM_BINS = 20
# A histogram's upper edges, after smaller ones for a Q-Q plot.
CUTOFFS = np.append(np.geomspace(1e-5, 10**-1.5, 8), np.linspace(0, 1, HISTOGRAM_BINS + 1)[1:])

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
        # For the few results of which a figure draws each stratum's p-values.
        self.tabulates_strata = False

    def add_null(self, p: Floats, strata: Mapping[str, Selection]) -> None:
        """The p-values of one replicate, or a row for each, and the members of each stratum.

        NaN is not tested.
        """
        p = np.atleast_2d(p)
        for stratum, members in {POOLED: ALL, **strata}.items():
            self._null[stratum].append((chosen := p[:, members]).astype(np.float32))
            self.add("fpr", share_below(chosen, LEVEL), stratum)
        self.add("false_discoveries", discoveries(p))

    def shares_below(self) -> pd.DataFrame:
        """In each stratum, the `share` of its `tests` with a p-value of at most each `cutoff`."""
        curves = [pd.DataFrame(columns=["stratum", "cutoff", "share", "tests"])]
        for stratum, blocks in self._null.items():
            if stratum != POOLED and len(p := pooled_in_order(blocks)):
                share = p.searchsorted(CUTOFFS.astype(p.dtype), "right") / len(p)
                curve = {"stratum": stratum, "cutoff": CUTOFFS, "share": share, "tests": len(p)}
                curves.append(pd.DataFrame(curve))
        return pd.concat(curves[1:] or curves)

    def estimates(self) -> Iterator[Estimate]:
        yield from super().estimates()
        for stratum, blocks in self._null.items():
            if size := len(pooled := pooled_in_order(blocks)):
                distance = Estimate.mean_of("ks_d", stratum, ks_deviations(blocks, pooled))
                yield distance
                value, low, high = (
                    ks_p(d, size) for d in (distance.value, distance.high, distance.low)
                )
                yield Estimate("ks_p", stratum, value, low, high, np.empty(0))

    def tables(self) -> dict[str, pd.DataFrame]:
        p = pooled_in_order(self._null.get(POOLED, [np.empty(0)]))
        if len(p) == 0:
            return super().tables()
        density, edges = np.histogram(p, HISTOGRAM_BINS, (0, 1), density=True)
        ranks = np.unique(np.geomspace(1, len(p), 50).round().astype(int))
        observed = np.maximum(p[ranks - 1], np.finfo(np.float32).tiny)
        curves = {"shares_below": self.shares_below()} if self.tabulates_strata else {}
        return (
            super().tables()
            | curves
            | {
                "histogram": pd.DataFrame({"p": (edges[:-1] + edges[1:]) / 2, "density": density}),
                "qq": pd.DataFrame(
                    {"expected": -np.log10(ranks / (len(p) + 1)), "observed": -np.log10(observed)}
                ),
            }
        )
