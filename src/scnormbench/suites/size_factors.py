"""Do a method's size factors match the true ones? (ISnorm, Fig. 2)"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from scnormbench.arrays import Floats, Ints
from scnormbench.designs import known_factors
from scnormbench.designs.case import Case
from scnormbench.designs.source import Source
from scnormbench.errors import NotApplicable
from scnormbench.plotting import comparisons, factor_panels, panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.controls import RAW_COUNTS
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.reference_sets import CHOSEN, reported_sets, set_factors
from scnormbench.scoring.scaling import TRUE_FACTORS, difference, size_factors
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.suite import Suite
from scnormbench.scoring.tally import POOLED, Tally
from scnormbench.scoring.trial import Outcome, Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOTTED_CELLS = 300


@dataclass(frozen=True)
class Settings:
    """With 0 `replicates`, there are as many as `design.replicates`."""

    replicates: int = 0

    def __post_init__(self) -> None:
        require_at_least("size_factors", self, replicates=0)


def simulated(source: Source, settings: Settings) -> Iterator[Case]:
    return known_factors.simulated(source, settings.replicates or source.design.replicates)


def amounts(source: Source, _: Settings) -> Iterator[Case]:
    yield known_factors.with_factors(source, "observed", source.data, known_factors.amounts(source))


def spike_ins(source: Source, _: Settings) -> Iterator[Case]:
    totals = known_factors.spike_totals(source)
    yield known_factors.with_factors(source, "observed", source.data, totals)


def thinned(source: Source, settings: Settings, *, with_de: bool) -> Iterator[tuple[Case, Case]]:
    before = known_factors.unthinned(source)
    for replicate in range(settings.replicates or source.design.replicates):
        yield known_factors.thinned(source, replicate, with_de=with_de), before


def measure(trial: Trial, tally: Tally) -> None:
    outcome, side = trial.outcomes[0], trial.outcomes[0].obs("side")
    true, own = np.log(outcome.obs("size_factor")), np.log(size_factors(outcome.result))
    # Real cells' factors are unknown before thinning, so only the change in them is scored.
    baseline: Floats = np.zeros(len(true))
    for before in trial.outcomes[1:]:
        cells = outcome.truth.obs_names
        true = true - _for_cells(np.log(before.obs("size_factor")), before, cells)
        baseline = _for_cells(np.log(size_factors(before.result)), before, cells)
    error = own - baseline - true
    if np.isfinite(error).sum() < known_factors.FEWEST_CELLS:
        raise NotApplicable("too few cells have both a true and an estimated size factor")
    tally.add_statistic("log_rmse", lambda cells: float(np.nanstd(error[cells])), len(error))
    if (side == known_factors.CASE).any():
        tally.add_statistic("group_bias", lambda c: difference(error[c], side[c]), len(error))
    if trial.replicate == 0:
        tally.add_table("cells", _points(true, own - baseline, side))
    _measure_sets(trial, tally)


def _measure_sets(trial: Trial, tally: Tally) -> None:
    outcome = trial.outcomes[0]
    true, side = np.log(outcome.obs("size_factor")), outcome.obs("side")
    for role, genes in reported_sets(outcome.result).items():
        stratum, name = POOLED if role == CHOSEN else role, f"{role} set, {genes.sum()} genes"
        factors, instability = set_factors(outcome.result.counts, genes)
        tally.add("set_size", genes.sum(), stratum)
        tally.add("set_instability", np.nanmean(instability), stratum)
        if (side == known_factors.CASE).any():
            tally.add("set_bias", difference(np.log(factors) - true, side), stratum)
        members = outcome.truth.var[genes[outcome.genes]]
        if "is_de" in members:
            tally.add("set_de_share", members["is_de"].mean(), stratum)
        if trial.replicate == 0:
            points = _points(true, np.log(factors), side, instability=instability)
            tally.add_table("set_cells", points.assign(set=name))
            if "true_logfc" in members:
                changes = {"set": name, "logfc": members["true_logfc"].to_numpy()}
                tally.add_table("set_genes", pd.DataFrame(changes))


def _for_cells(values: Floats, outcome: Outcome, cells: pd.Index) -> Floats:
    return pd.Series(values, outcome.truth.obs_names).reindex(cells).to_numpy()


def _points(true: Floats, estimate: Floats, side: Ints, **more: Floats) -> pd.DataFrame:
    points = pd.DataFrame({"true": true, "estimate": estimate, "side": side, **more}).dropna()
    points[["true", "estimate"]] -= points[["true", "estimate"]].mean()
    return points.sample(min(len(points), PLOTTED_CELLS), random_state=0)


def draw(figure: "Figure", sheet: Sheet) -> None:
    order = ("simulated", "amounts", "spike_ins", "thinned_de", "thinned")
    first = min(sheet.conditions, key=order.index)
    set_sections = [
        (
            "Size factors from each set of reference genes",
            "set_cells",
            factor_panels.set_factor_scatters,
        ),
        ("Instability of the cells under each set", "set_cells", factor_panels.set_instabilities),
        ("True fold changes of each set's genes", "set_genes", factor_panels.set_fold_changes),
    ]
    rows = [len(panels.methods_in(sheet, table, condition=first)) for _, table, _ in set_sections]
    shown = panels.methods_in(sheet, "cells", condition=first)
    *set_parts, scatters, errors, biases = panels.sections(
        figure,
        *[
            (f"{title}: {first}", comparisons.NOTE_HEIGHT + factor_panels.SET_HEIGHT * number)
            for (title, _, _), number in zip(set_sections, rows, strict=True)
        ],
        (
            f"Size factors of each method: {first} (black: reference group; grey: case group)",
            panels.grid_height(len(shown)),
        ),
        ("Error in each condition", panels.list_height(sheet)),
        ("Bias between the two groups in each condition", panels.list_height(sheet)),
    )
    for part, (_, table, draw_sets), number in zip(set_parts, set_sections, rows, strict=True):
        if number:
            draw_sets(part, sheet, first)
        else:
            also = ", and genes with known fold changes" * (table == "set_genes")
            comparisons.note(part, f"Needs a method that reports sets of reference genes{also}.")
    labels = factor_panels.TRUE, factor_panels.ESTIMATED
    for method, panel in panels.method_grid(scatters, shown, *labels):
        factor_panels.factor_scatter(panel, sheet.rows("cells", condition=first, method=method))
    for part, metric in ((errors, "log_rmse"), (biases, "group_bias")):
        columns = [(name, metric, {"condition": name}) for name in sheet.conditions]
        panels.dot_panels(part, sheet, columns)


SUITE = Suite(
    title="Recovery of size factors",
    paper="ISnorm",
    question="Where each cell's true size factor is known, does the method find it? The truth "
    "comes from a simulation, from known RNA amounts, from spike-ins, or from thinning real cells "
    "by known shares; in `thinned_de` half of them also lose reads of 30% of the genes.",
    reading="Points on the diagonal are good. Two separate clouds mean that the method mistakes "
    "changed genes for depth, and so shifts every other gene between the groups. Methods that do "
    "not rescale counts cannot be scored.",
    conditions={
        "simulated": simulated,
        "amounts": amounts,
        "spike_ins": spike_ins,
        "thinned": partial(thinned, with_de=False),
        "thinned_de": partial(thinned, with_de=True),
    },
    settings=Settings,
    measure=measure,
    metrics=(
        Metric(
            "log_rmse",
            "RMSE of log factors",
            "Root mean square of log(estimate / truth) about its mean.",
            0,
            (0, np.inf),
        ),
        Metric(
            "group_bias",
            "Bias between groups",
            "Mean log(estimate / truth) in the case group, less that in the reference group.",
            0,
        ),
        Metric(
            "set_size", "Genes in the set", "Size of the set of reference genes.", None, (0, np.inf)
        ),
        Metric(
            "set_de_share", "DE share", "Share of the set's genes that truly change.", 0, (0, 1)
        ),
        Metric(
            "set_instability",
            "Instability",
            "Mean over cells of the SD of log10 ratios to the set's mean profile.",
            None,
            (0, np.inf),
        ),
        Metric("set_bias", "Bias of the set", "`group_bias` of the set's median ratios.", 0),
    ),
    headlines=(("simulated", "log_rmse"), ("thinned_de", "log_rmse")),
    positive=TRUE_FACTORS,
    negative=RAW_COUNTS,
    draw=draw,
)
