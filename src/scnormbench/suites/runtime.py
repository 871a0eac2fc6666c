"""What do a method and a test cost as cells are added? (Normalisr, Fig. 2c; PLS, Table 1)"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from anndata import AnnData

from scnormbench.association.interface import Comparison, GroupTest
from scnormbench.association.registry import find_test
from scnormbench.designs.case import Case, genes_to_score
from scnormbench.designs.partitions import random_partitions
from scnormbench.designs.source import Source
from scnormbench.designs.subsets import FEWEST, at_most, part, without_empty
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.methods.result import Normalized
from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.plotting.style import plain
from scnormbench.scoring.controls import log_normalized
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.tally import POOLED, Tally
from scnormbench.scoring.trial import Outcome, Trial

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, FigureBase

# Each size is a condition, so that a method that fails on the largest keeps its other timings.
STEPS_DOWN = {"small": 2, "medium": 1, "large": 0}
# Cases run in the order of their files' sizes, so the warm-up has to be clearly the smallest.
ABOVE_WARM_UP = 1.5
WARM_UP_GENES = 100
WASTED_ROUNDS = 30
CURVES = {
    "Normalization: CPU time against cells": ("cpu_seconds",),
    "Normalization: memory against cells": ("peak_mb", "growth_mb"),
}


@dataclass(frozen=True)
class Settings:
    cells: int = 9000
    step: float = 3.0
    warm_up_cells: int = 100
    replicates: int = 3
    timed_tests: tuple[str, ...] = ("linear", "welch", "wilcoxon", "mast", "edger_qlf")
    test_cells: int = 500
    contrasts: int = 1

    def __post_init__(self) -> None:
        require_at_least("runtime", self, step=1.1, warm_up_cells=FEWEST, replicates=1, contrasts=1)
        least = ABOVE_WARM_UP * self.warm_up_cells
        require_at_least("runtime", self, cells=least, test_cells=least)
        for name in self.timed_tests:
            find_test(name)


def _drawn(source: Source, cells: int, name: str) -> Case:
    rng = source.stream("runtime", name)
    counts = without_empty(part(source.data, at_most(cells, source.data.n_obs, rng)))
    return Case.of(f"runtime_{name}", counts, genes_to_score(counts, source.design.scored_genes))


def _warm_up(source: Source, settings: Settings, cells: int) -> Case:
    if cells < ABOVE_WARM_UP * settings.warm_up_cells:
        raise NotApplicable(
            f"{cells} cells are too near the {settings.warm_up_cells} of the warm-up"
        )
    return _drawn(source, settings.warm_up_cells, "warm_up")


def sized(size: str, source: Source, settings: Settings) -> Iterator[tuple[Case, Case]]:
    cells = round(min(settings.cells, source.data.n_obs) / settings.step ** STEPS_DOWN[size])
    warm_up = _warm_up(source, settings, cells)
    for replicate in range(settings.replicates):
        yield warm_up, _drawn(source, cells, f"{size}{replicate}")


def for_tests(source: Source, settings: Settings) -> Iterator[tuple[Case, Case]]:
    cells = min(settings.test_cells, source.data.n_obs)
    yield _warm_up(source, settings, cells), _drawn(source, cells, "tests")


def measure(trial: Trial, tally: Tally) -> None:
    warm_up, outcome = trial.outcomes
    tally.add("cells", outcome.counts.shape[0])
    tally.add("cpu_seconds", outcome.result.notes.get("cpu_seconds", outcome.cost.cpu_seconds))
    tally.add("peak_mb", outcome.cost.peak_mb)
    tally.add("growth_mb", np.maximum(outcome.cost.peak_mb - warm_up.cost.peak_mb, 0))
    if trial.condition == "tests":
        for name in trial.settings.timed_tests:
            tally.add("test_seconds", _time_test(find_test(name), trial), name)


def _time_test(test: GroupTest, trial: Trial) -> list[float]:
    """CPU seconds in each replicate, or NaN for a test that cannot take this method's output."""
    (warm_up, outcome), settings, rng = trial.outcomes, trial.settings, trial.stream("groups")

    def seconds(on: Outcome, contrasts: int, most_genes: int | None = None) -> float:
        groups = random_partitions(on.truth.n_obs, contrasts, rng, share=0.5)
        started = time.process_time()
        test.run(Comparison(on.result, groups, on.genes[:most_genes]))
        return time.process_time() - started

    try:
        seconds(warm_up, 1, WARM_UP_GENES)
        # A result builds its index by gene on first use, which no test should be charged for.
        outcome.result.values.block(genes=outcome.genes[:1])
        return [seconds(outcome, settings.contrasts) for _ in range(settings.replicates)]
    except NotApplicable:
        return [np.nan]


def _log_normalize(rounds: int, counts: Counts, *_: AnnData | np.random.Generator) -> Normalized:
    """Controls run outside the worker that times methods, so this one times itself."""
    started = time.process_time()
    for _round in range(rounds):
        result = log_normalized(counts)
    return replace(result, scale="log1p", notes={"cpu_seconds": time.process_time() - started})


def _against_cells(panel: "Axes", sheet: Sheet, metric: str) -> None:
    for method in sheet.methods:
        cells, rows = (
            sheet.scores(method=method, metric=name, stratum=POOLED).set_index("condition")["value"]
            for name in ("cells", metric)
        )
        if sizes := [size for size in STEPS_DOWN if size in rows.index]:
            panel.plot(cells[sizes], rows[sizes], label=plain(method), **sheet.looks[method].curve)
    panel.set(xscale="log", yscale="log" if metric == "cpu_seconds" else "linear")
    timed = sheet.scores(metric="cells")
    ticks = timed.loc[timed["condition"].isin(STEPS_DOWN), "value"].unique()
    panel.set_xticks(ticks, [f"{number:,.0f}" for number in ticks])
    panel.set_xticks([], minor=True)
    panel.set(xlabel="Cells", ylabel=sheet.metrics[metric].label)


def draw(figure: "Figure", sheet: Sheet) -> None:
    has_sizes = not set(STEPS_DOWN).isdisjoint(sheet.conditions)
    curves = CURVES if has_sizes else {}
    titles = [(title, 3.0) for title in curves]
    if "tests" in sheet.conditions:
        titles.append(("CPU time of each test, by method", panels.list_height(sheet) + 0.2))
    parts = panels.sections(figure, *titles)
    for section, metrics in zip(parts, curves.values(), strict=False):
        for panel, metric in zip(np.ravel(section.subplots(1, len(metrics))), metrics, strict=True):
            _against_cells(panel, sheet, metric)
        panels.legend_beside(panel)
    if "tests" in sheet.conditions:
        _draw_tests(parts[-1], sheet)


def _draw_tests(section: "FigureBase", sheet: Sheet) -> None:
    tests = list(sheet.scores(metric="test_seconds")["stratum"].unique())
    first, *others = panels.method_rows(section, sheet, 1 + len(tests), sharex=True)
    first.set(xscale="log", title="normalization")
    panels.dots(first, sheet, "cpu_seconds", condition="tests")
    for panel, test in zip(others, tests, strict=True):
        panels.dots(panel, sheet, "test_seconds", test)
        panel.set_title(test)
    timed = sheet.scores(condition="tests").query("metric.str.endswith('seconds') and value > 0")
    if len(timed):
        first.set_xlim(timed["value"].min() / 2, timed["value"].max() * 2)


SECONDS_OR_MB = (0, np.inf)
SUITE = Suite(
    title="Run time and memory",
    paper="Normalisr, ISnorm, PLS",
    question="How much CPU time and memory does a method need as cells are added, and how long "
    "does each test take? Start-up, compilation and files are left out.",
    reading="Lower is better, and a slope above 1 on the log axes will hurt at scale. Timings "
    "differ between runs and machines, so they enter no ranking. They are of the code that ran "
    "here, which for most methods is not their authors' program. A method that keeps a model "
    "instead of a matrix pays for its values when a test reads them.",
    conditions={size: partial(sized, size) for size in STEPS_DOWN} | {"tests": for_tests},
    measure=measure,
    settings=Settings,
    metrics=(
        Metric("cpu_seconds", "CPU seconds", "CPU time of the normalization.", 0, SECONDS_OR_MB),
        Metric(
            "peak_mb",
            "Peak of the worker, MB",
            "Peak resident memory of the process, with its libraries and the counts.",
            0,
            SECONDS_OR_MB,
        ),
        Metric("growth_mb", "Above the warm-up, MB", "That less the warm-up's.", 0, SECONDS_OR_MB),
        Metric("test_seconds", "CPU seconds", "CPU time of each test.", 0, SECONDS_OR_MB),
        Metric("cells", "Cells", "The size of the matrix that was timed.", None),
    ),
    headlines=(),
    positive=Control("log-normalization, done once", partial(_log_normalize, 1)),
    negative=Control(
        f"the same, {WASTED_ROUNDS} times over", partial(_log_normalize, WASTED_ROUNDS)
    ),
    draw=draw,
)
