"""What a screen's own control guides say about its tests."""

import numpy as np
import pandas as pd

from scnormbench.arrays import Bools, Floats
from scnormbench.screens.guides import NTC
from scnormbench.screens.result import Screen

LEVEL = 0.05
STOREY_CUTOFF = 0.5


def non_targeting_p(screen: Screen) -> Floats:
    """Tested non-targeting guides × genes."""
    p = screen.p[(screen.guides["kind"] == NTC).to_numpy()]
    return p[np.isfinite(p).any(axis=1)]


def gene_types(screen: Screen) -> dict[str, Bools]:
    """The genes that some guide is aimed at, and the others."""
    targeted = screen.genes.isin(screen.guides["gene"])
    return {"targeted": targeted, "other": ~targeted}


def false_positive_rates(p: Floats) -> Floats:
    """For each row, the share of its p-values below 0.05."""
    return _share(p < LEVEL, p)


def storey_rates(p: Floats) -> Floats:
    """For each row, Storey's estimate of the share of p-values that are not uniform, π₁.

    It is not clipped at 0, so that its mean over rows is unbiased.
    """
    return 1 - _share(p > STOREY_CUTOFF, p) / (1 - STOREY_CUTOFF)


def is_repressed(controls: pd.DataFrame) -> Bools:
    """For each row of `Screen.positive_controls`."""
    return ((controls["q"] <= LEVEL) & (controls["change"] < 0)).to_numpy()


def _share(marked: Bools, p: Floats) -> Floats:
    tested = np.isfinite(p).sum(axis=1)
    return marked.sum(axis=1) / np.where(tested > 0, tested, np.nan)
