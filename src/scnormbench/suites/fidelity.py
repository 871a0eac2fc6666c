"""Do our versions give what the original programs give, and at what cost?"""

from collections.abc import Iterator
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np
from anndata import AnnData

from scnormbench.arrays import Floats
from scnormbench.designs.case import Case
from scnormbench.designs.source import Source
from scnormbench.errors import MethodFailed
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.values import Stored, Values
from scnormbench.methods.api import normalize
from scnormbench.methods.result import Normalized
from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.controls import SHUFFLED, log_normalized
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.spread import sparse_form
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.tally import Tally
from scnormbench.scoring.trial import Outcome, Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DIFFERENCES = ("max_difference", "rms_difference", "max_log_factor_difference")
COSTS = ("cpu_seconds", "peak_mb")


def twice(source: Source, _: Any) -> Iterator[tuple[Case, Case]]:
    """The quicker of two runs is free of loading and compiling."""
    yield Case.of("observed", source.data), Case.of("observed_again", source.data)


def measure(trial: Trial, tally: Tally) -> None:
    outcome = trial.outcomes[0]
    if outcome.result.method:
        tally.add("cpu_seconds", min(each.cost.cpu_seconds for each in trial.outcomes))
        tally.add("peak_mb", min(each.cost.peak_mb for each in trial.outcomes))
    if (ours := _counterpart(outcome)) is None:
        return
    theirs = outcome.result
    if not theirs.counts.var.index.equals(ours.counts.var.index):
        raise MethodFailed(
            f"the original keeps {theirs.counts.shape[1]} genes, and ours {ours.counts.shape[1]}"
        )
    largest = squares = 0.0
    for difference in _differences(theirs.values, ours.values):
        largest = max(largest, np.abs(difference).max(initial=0))
        squares += float((difference**2).sum())
    tally.add("max_difference", largest)
    tally.add("rms_difference", np.sqrt(squares / np.prod(theirs.values.shape)))
    if theirs.size_factors is not None and ours.size_factors is not None:
        log_ratios = np.log(theirs.size_factors / ours.size_factors)
        tally.add("max_log_factor_difference", np.abs(log_ratios).max())


def _differences(first: Values, second: Values) -> Iterator[Floats]:
    """In blocks. Entries that two sparse matrices both lack are left out."""
    if (form := sparse_form(first)) and sparse_form(second):
        for cells, rows in form.row_blocks():
            yield (rows - second.take(cells).whole()).data
    else:
        for genes, block in first.gene_blocks():
            yield block - second.block(genes=genes)


def _counterpart(outcome: Outcome) -> Normalized | None:
    """Our version of a wrapped original; for a control, library-size normalization."""
    counts = outcome.counts
    if not outcome.result.method:
        return log_normalized(counts)
    if name := outcome.result.notes.get("original_of"):
        return normalize(AnnData(counts.matrix, obs=counts.obs, var=counts.var), name)
    return None


def _recomputed(counts: Counts, *_: Any) -> Normalized:
    factors = counts.depth / counts.depth.mean()
    return Normalized(counts, Stored(counts.divided(factors).log1p()), scale="log1p")


def draw(figure: "Figure", sheet: Sheet) -> None:
    height = panels.list_height(sheet)
    parts = panels.sections(figure, ("Each original against our version", height), ("Cost", height))
    for part, metrics in zip(parts, (DIFFERENCES, COSTS), strict=True):
        axes = panels.dot_panels(part, sheet, [("", metric, {}) for metric in metrics])
        for panel, metric in zip(axes, metrics, strict=True):
            if metrics is DIFFERENCES:
                panel.set_xscale("symlog", linthresh=1e-12)
                panel.set(xlim=(-5e-13, 100), xticks=[0, 1e-9, 1e-6, 1e-3, 1])
            elif (sheet.scores(metric=metric)["value"] > 0).any() and metric == "cpu_seconds":
                panel.set_xscale("log")


def _amount(name: str, label: str, meaning: str, best: float | None = 0) -> Metric:
    return Metric(name, label, meaning, best, (0, inf))


SUITE = Suite(
    title="Fidelity to the original programs",
    paper="All four",
    question="Where a method's original program is installed, how far is our version from it on "
    "the same counts, with default parameters, and what does each cost?",
    reading="The difference stands on the original's line, and smaller is better. Methods that "
    "draw random genes or cells differ by that draw too.",
    conditions={"observed": twice},
    measure=measure,
    metrics=(
        _amount("max_difference", "Largest difference", "Over all normalized values."),
        _amount("rms_difference", "RMS difference", "Over all normalized values."),
        _amount(
            "max_log_factor_difference",
            "Largest difference in log size factor",
            "With both sets of factors at geometric mean 1.",
        ),
        _amount("cpu_seconds", "CPU seconds", "Without loading, compiling and I/O.", None),
        _amount("peak_mb", "Peak memory (MB)", "Of the worker and any program it starts.", None),
    ),
    headlines=(),
    positive=Control("library-size normalization, computed in two ways", _recomputed),
    negative=SHUFFLED,
    draw=draw,
)
