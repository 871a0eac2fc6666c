"""Do estimated fold changes match the true ones? (Normalisr, Fig. 3a and b)"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from scnormbench.arrays import Floats
from scnormbench.designs.case import BINS, Case, bin_name
from scnormbench.designs.fitted import splat_cases, symsim_cases
from scnormbench.designs.partitions import random_partitions
from scnormbench.designs.shared import per_replicate, synthetic_nulls
from scnormbench.designs.source import Source
from scnormbench.errors import InputError, NotApplicable
from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.plotting.style import GUIDE
from scnormbench.scoring.controls import SHUFFLED, TRUE_EXPRESSION
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.suite import Suite
from scnormbench.scoring.tally import POOLED, Tally
from scnormbench.scoring.trial import Trial
from scnormbench.simulation.parameters import SHARE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOTTED_GENES = 300


@dataclass(frozen=True)
class Settings:
    """The Splat and SymSim draws: one for each share of the cells in the smaller group.

    The shares are the paper's, of its 8,472 cells. There are never more `genes` than the data has.
    """

    cells: int = 1000
    genes: int = 2000
    minor_shares: tuple[float, ...] = (0.0613, 0.1339, 0.3135, 0.4635)

    def __post_init__(self) -> None:
        require_at_least("logfc", self, cells=20, genes=50)
        SHARE.check_each(minor_shares=self.minor_shares)
        if max(self.minor_shares) > 0.5 or min(self.minor_shares) * self.cells < 3:
            raise InputError("each of logfc's minor_shares must give from 3 to half of the cells")


def splat(source: Source, settings: Settings) -> Iterator[Case]:
    return splat_cases(source, settings.cells, settings.genes, settings.minor_shares, _dispersion)


def symsim(source: Source, settings: Settings) -> Iterator[Case]:
    return symsim_cases(source, settings.cells, settings.genes, settings.minor_shares)


def _dispersion(matrix: sparse.csr_matrix) -> tuple[float, float]:
    from scnormbench.association.edger.dispersion import common_dispersion

    estimate = common_dispersion(matrix)
    return estimate.dispersion, estimate.prior_dof


def null_splits(source: Source, _: Any) -> Iterator[Case]:
    """The truth is the chance difference between the groups' mean true log expression."""
    number = per_replicate(source.design.partitions, source)
    for case in synthetic_nulls(source):
        truth = case.truth
        groups = random_partitions(truth.n_obs, number, source.stream("logfc", case.name))
        difference = groups / groups.sum(axis=0) - ~groups / (~groups).sum(axis=0)
        truth.obsm["groups"] = groups
        truth.varm["logfc"] = truth.layers["log_share"].T @ difference
        truth.uns["slow_partitions"] = per_replicate(source.design.slow_partitions, source)
        yield case


def measure(trial: Trial, tally: Tally) -> None:
    truth, bins = trial.outcome.truth, trial.outcome.var("bin")
    groups = trial.affordable(truth.obsm["groups"])
    effects = trial.compare(groups)
    if not effects.is_logfc:
        raise NotApplicable("the method's values are not on a log scale")
    true = truth.varm["logfc"].T[: groups.shape[1]]
    strata = {POOLED: bins > 0} | {bin_name(n): bins == n for n in range(1, BINS + 1)}
    for stratum, genes in strata.items():
        slope, r2 = regress(true[:, genes], effects.change[:, genes])
        tally.add("slope", slope, stratum)
        tally.add("r2", r2, stratum)
    if trial.replicate == 0:
        shown = slice(None, None, -(-truth.n_vars // PLOTTED_GENES))
        points = {"true": true[0, shown], "estimate": effects.change[0, shown]}
        tally.add_table("genes", pd.DataFrame(points))


def regress(true: Floats, estimate: Floats) -> tuple[Floats, Floats]:
    """For each row, the slope through the origin and Pearson's R², over the genes estimated."""
    known = np.isfinite(estimate)
    true, estimate = np.where(known, true, 0), np.where(known, estimate, 0)
    size = known.sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        slope = (true * estimate).sum(axis=1) / (true**2).sum(axis=1)
        x, y = (known * (v - (v.sum(axis=1) / size)[:, None]) for v in (true, estimate))
        r2 = (x * y).sum(axis=1) ** 2 / ((x**2).sum(axis=1) * (y**2).sum(axis=1))
    # An estimate that never varies explains nothing; a truth that never varies has no R².
    return slope, np.where((size > 2) & x.any(axis=1), np.nan_to_num(r2), np.nan)


def draw(figure: "Figure", sheet: Sheet) -> None:
    test, first = sheet.tests[0], sheet.conditions[0]
    shown = panels.methods_in(sheet, "genes", condition=first, test=test)
    scatter, *parts = panels.sections(
        figure,
        (f"Fold changes in one replicate: {first}, {test} test", panels.grid_height(len(shown))),
        *[
            (f"Bias and variance by expression: {name}, {test} test", 2.9)
            for name in sheet.conditions
        ],
        (f"Slope over all genes under each test: {first}", panels.list_height(sheet)),
        (f"R² over all genes under each test: {first}", panels.list_height(sheet)),
    )
    axes = ("true", "True logFC"), ("estimate", "Estimated logFC")
    for panel in panels.scatter_grid(scatter, sheet, "genes", *axes, condition=first, test=test):
        panel.axline((0, 0), slope=1, **GUIDE)
    for part, condition in zip(parts[:-2], sheet.conditions, strict=True):
        for panel, metric in zip(part.subplots(1, 2), ("slope", "r2"), strict=True):
            panels.curves_by_bin(panel, sheet, metric, condition=condition, test=test)
        panels.legend_beside(panel)
    for part, metric in zip(parts[-2:], ("slope", "r2"), strict=True):
        columns = [(name, metric, {"condition": first, "test": name}) for name in sheet.tests]
        panels.dot_panels(part, sheet, columns, sharex=True)


SUITE = Suite(
    title="Fold-change bias and variance",
    paper="Normalisr",
    question="Where the true log fold change of every gene is known, how close is the estimate? "
    "The counts come from a synthetic null, or from Splat or SymSim fitted to the data set. "
    "Methods without a log scale cannot be scored.",
    reading="Points on the diagonal, a slope of 1 and a high R² are good. A slope below 1 means "
    "that fold changes are shrunk, as a pseudocount does to weakly expressed genes.",
    conditions={"synthetic_null": null_splits, "splat": splat, "symsim": symsim},
    settings=Settings,
    measure=measure,
    tests=True,
    metrics=(
        Metric("slope", "Slope", "Slope of estimated on true logFC, through the origin.", 1),
        Metric("r2", "R²", "Squared correlation of estimated and true logFC.", 1, (0, 1)),
    ),
    headlines=(("synthetic_null", "slope"), ("synthetic_null", "r2")),
    positive=TRUE_EXPRESSION,
    negative=SHUFFLED,
    draw=draw,
)
