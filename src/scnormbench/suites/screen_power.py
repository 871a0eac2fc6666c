"""How clearly does a guide's target gene come out repressed? (Normalisr, Fig. 3c)"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from scnormbench.arrays import Bools, Floats
from scnormbench.association.interface import Comparison
from scnormbench.association.multiplicity import benjamini_hochberg
from scnormbench.designs.case import Case
from scnormbench.designs.source import Source
from scnormbench.errors import InputError, NotApplicable
from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.calibration import LEVEL, NULL_METRICS, NullTally
from scnormbench.scoring.controls import SHUFFLED
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.screens import (
    KNOCKED_OUT,
    ScreenSettings,
    fit,
    guides_in,
    screen_case,
    true_guides,
)
from scnormbench.scoring.suite import Suite
from scnormbench.scoring.trial import Trial
from scnormbench.screens.single_guides import reference_cells, sole_carriers
from scnormbench.screens.validation import SMALLEST_P

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SINGLE, AWARE = "single_guide", "aware"
MIN_CELLS = 20
NULL_SPLITS = 20
# A test is uncalibrated if its null is surely off, and by more than this.
TOLERANCES = {"fpr": (LEVEL, 1.5 * LEVEL), "ks_d": (0, 0.1)}


@dataclass(frozen=True)
class Settings(ScreenSettings):
    """`max_guides` and `max_reference_cells` bound `single_guide`, which refits for each guide."""

    max_genes: int = 200
    min_detection: float = 0.1
    max_guides: int = 100
    max_reference_cells: int = 5000

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_guides < 1 or self.max_reference_cells < 2 * MIN_CELLS:
            raise InputError(f"screen_power needs a guide and {2 * MIN_CELLS} reference cells")


def single_guides(source: Source, settings: Settings) -> Iterator[Case]:
    guides, rng = guides_in(source.data, settings), source.stream(SINGLE)
    alone = sole_carriers(guides)
    sizes = alone.getnnz(axis=0)
    eligible = np.flatnonzero((guides.table["gene"] != "") & (sizes >= MIN_CELLS))
    pool = reference_cells(guides)
    # The data set may say which of these cells are surely unperturbed.
    if "homogeneous" in source.entry and source.entry["group"] != source.entry.get("batch"):
        pool &= source.one_type()
    if not len(eligible) or pool.sum() < 2 * MIN_CELLS:
        raise NotApplicable(
            f"this needs a guide that is aimed at a measured gene and is alone in {MIN_CELLS} "
            f"cells, and {2 * MIN_CELLS} cells with no targeting guide"
        )
    tested = np.sort(rng.permutation(eligible)[: settings.max_guides])
    reference = rng.permutation(np.flatnonzero(pool))[: settings.max_reference_cells]
    cells = np.union1d(reference, alone[:, tested].nonzero()[0])
    case = screen_case(SINGLE, source.data[cells].copy(), source, settings)
    is_reference = np.isin(cells, reference)
    case.truth.obs["reference"] = is_reference
    case.truth.uns["tested"] = tested
    # The null has groups as small as the guides', since that is where tests go wrong.
    null_sizes = np.minimum(rng.choice(sizes[tested], NULL_SPLITS), len(reference) // 2)
    draws = np.where(is_reference[:, None], rng.random((len(cells), NULL_SPLITS)), 1)
    case.truth.obsm["null_groups"] = draws.argsort(axis=0).argsort(axis=0) < null_sizes
    case.truth.uns["slow_partitions"] = source.design.slow_partitions
    yield case


def whole_screen(source: Source, settings: Settings) -> Iterator[Case]:
    if (guides_in(source.data, settings).table["gene"] == "").all():
        raise NotApplicable("no guide is aimed at a measured gene")
    yield screen_case("observed", source.data, source, settings)


def measure(trial: Trial, tally: NullTally) -> None:
    change, p = (_single_guides if trial.condition == SINGLE else _aware)(trial, tally)
    if not len(p):
        raise NotApplicable("no guide could be tested against its target")
    strength = -np.log10(np.maximum(p, SMALLEST_P))
    tally.add("neg_log10_p", strength)
    tally.add("repressed", (benjamini_hochberg(p) <= LEVEL) & (change < 0))
    tally.add("guides", len(p))
    tally.add_table("guides", pd.DataFrame({"neg_log10_p": strength}))
    null = {e.metric: e for e in tally.estimates() if e.metric in TOLERANCES}
    if null and np.isfinite(null["fpr"].value):
        is_off = (
            null[metric].value > most and not null[metric].low <= ideal
            for metric, (ideal, most) in TOLERANCES.items()
        )
        tally.add("calibrated", not any(is_off))


def _aware(trial: Trial, tally: NullTally) -> tuple[Floats, Floats]:
    screen = fit(trial, trial.outcome, "aware")
    for p in screen.p[(screen.guides["kind"] == "ntc").to_numpy()]:
        if np.isfinite(p).any():
            tally.add_null(p, {})
    aimed = screen.positive_controls()
    return aimed["change"].to_numpy(), aimed["p"].to_numpy()


def _single_guides(trial: Trial, tally: NullTally) -> tuple[Floats, Floats]:
    """A target that the method or the test leaves out counts as missed."""
    outcome, test = trial.outcome, trial.test
    assert test is not None
    if test.by_sample:
        raise NotApplicable(f"{test.name} compares samples, and a guide's cells are not one")
    truth, reference = outcome.truth, outcome.obs("reference")

    def compare(cells: Bools, groups: Bools, genes: np.ndarray) -> tuple[Floats, Floats]:
        result = outcome.result.subset(np.flatnonzero(cells))
        effects = test.run(Comparison(result, groups[cells], genes))
        tested = True if effects.tested is None else effects.tested
        return effects.change, np.where(tested, effects.p, np.nan)

    for p in compare(reference, trial.affordable(truth.obsm["null_groups"]), outcome.genes)[1]:
        tally.add_null(p, {})
    guides, found = true_guides(truth), []
    for guide in truth.uns["tested"]:
        target = truth.var_names.get_indexer([guides.table["gene"].iloc[guide]])[0]
        carries = guides.present[:, guide].toarray() > 0
        if target < 0 or not carries.any():
            found.append((0.0, 1.0))
            continue
        # A slow test shares its estimates of variance among the genes that it is given.
        genes = np.roll(outcome.genes, -target)[: None if test.slow else 1]
        change, p = compare(reference | carries[:, 0], carries, genes)
        if np.isnan(change[0, 0]):
            # A hurdle model has no fold change for a gene that one group lacks altogether.
            values = outcome.result.values.block(genes=genes[:1])
            change[0, 0] = values[carries[:, 0]].mean() - values[reference].mean()
        found.append((change[0, 0], np.nan_to_num(p[0, 0], nan=1)))
    return np.array(found)[:, 0], np.array(found)[:, 1]


def draw(figure: "Figure", sheet: Sheet) -> None:
    titles = {SINGLE: "Cells with one guide against unperturbed cells", AWARE: "All cells, aware"}
    key = ": each guide on its target, with the mean. Grey and † mark an uncalibrated test"
    parts = panels.sections(
        figure, *[(titles[name] + key, panels.list_height(sheet)) for name in sheet.conditions]
    )
    for part, condition in zip(parts, sheet.conditions, strict=True):
        tests = [test for test in sheet.tests if len(sheet.scores(condition=condition, test=test))]
        top = 1.02 * sheet.rows("guides", condition=condition)["neg_log10_p"].max() + 1
        for panel, test in zip(panels.method_rows(part, sheet, len(tests)), tests, strict=True):
            _strengths(panel, sheet, condition=condition, test=test)
            # The square root spreads the weak guides, and the margin holds the means.
            panel.set_xscale("function", functions=(lambda x: np.sqrt(np.abs(x)), np.square))
            ticks = [tick for tick in (0, 10, 50, 150, 300) if tick <= top]
            panel.set(title=test, xlabel="−log10 p", xticks=ticks, xlim=(0, 1.7 * top))


def _strengths(panel: "Axes", sheet: Sheet, **where: str) -> None:
    for position, method in enumerate(sheet.methods):
        scores = sheet.rows("scores", method=method, stratum="all", **where).set_index("metric")
        if scores.empty:
            continue
        if (status := scores.loc["neg_log10_p", "status"]) != "ok":
            panels.mark_row(panel, position, panels.STATUS_WORDS[status])
            continue
        is_off = scores["value"].get("calibrated") == 0
        colour = "0.65" if is_off else sheet.looks[method].colour
        strengths = sheet.rows("guides", method=method, **where)["neg_log10_p"]
        mean = scores.loc["neg_log10_p", "value"]
        panel.plot(strengths, np.full(len(strengths), position), "|", color=colour, ms=5, mew=0.6)
        panel.plot(mean, position, "o", color=colour, mec="black", mew=0.5, ms=4)
        panels.mark_row(panel, position, f"{'†' * int(is_off)}{mean:.1f}")


SUITE = Suite(
    title="Sensitivity to a guide's target",
    paper="Normalisr",
    question="A guide should repress the gene it is aimed at. How strong a p-value does each "
    "method and test give it? `single_guide` compares cells that have one guide with unperturbed "
    "cells. `aware` uses all cells, with the other guides as covariates.",
    reading="Further right is more sensitive, but only if the test is calibrated: one that gives "
    "small p-values to anything is grey and marked †.",
    conditions={SINGLE: single_guides, AWARE: whole_screen},
    settings=Settings,
    measure=measure,
    tally=NullTally,
    tests=True,
    metrics=(
        Metric(
            "neg_log10_p",
            "−log10 p of targets",
            "Mean over guides of −log10 p for the targeted gene, at most 300 each.",
            np.inf,
            (0, np.inf),
        ),
        Metric(
            "repressed",
            "Targets repressed",
            "Share of guides whose target is lower at q ≤ 0.05.",
            1,
            (0, 1),
        ),
        Metric("guides", "Guides", "Guides tested against their target.", None, (0, np.inf)),
        Metric(
            "calibrated",
            "Calibrated",
            "0 if the null has a false-positive rate over 0.075 or a KS distance over 0.1, with "
            "an interval that excludes the ideal; else 1.",
            1,
            (0, 1),
        ),
        *NULL_METRICS,
    ),
    headlines=((SINGLE, "neg_log10_p"),),
    positive=KNOCKED_OUT,
    negative=SHUFFLED,
    draw=draw,
)
