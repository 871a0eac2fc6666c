"""Which depth covariates make null co-expression uniform? (Normalisr, Fig. S3)"""

from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from scnormbench.arrays import Floats
from scnormbench.association.regression import covariate_basis
from scnormbench.designs.shared import synthetic_nulls
from scnormbench.designs.source import Source
from scnormbench.errors import InputError
from scnormbench.matrix.counts import Counts
from scnormbench.methods.transforms.normalisr import bayesian_log_cpm
from scnormbench.networks import selection
from scnormbench.plotting import grids, panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.plotting.style import COLOURS, plain
from scnormbench.scoring.controls import RAW_COUNTS
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.names import SURVEY
from scnormbench.scoring.suite import Suite
from scnormbench.scoring.tally import POOLED, Tally
from scnormbench.scoring.trial import Trial
from scnormbench.suites import null_coexpression

if TYPE_CHECKING:
    from matplotlib.figure import Figure, FigureBase

CONDITION = "synthetic_null"
SUMMARIES = ("log_depth", "zeros")
PUBLISHED_TERMS = ((1, 0), (0, 1), (2, 0))


@dataclass(frozen=True)
class Settings:
    """Selection ends within `tolerance` of the least KS distance that `steps` terms reach."""

    steps: int = 5
    tolerance: float = 0.003

    def __post_init__(self) -> None:
        if not 1 <= self.steps <= 9 or self.tolerance < 0:
            raise InputError("covariate_selection needs 1 to 9 steps and a tolerance of 0 or more")


def term_name(term: selection.Term) -> str:
    powers = zip(SUMMARIES, term, strict=True)
    return "*".join(name + f"^{power}" * (power > 1) for name, power in powers if power)


def measure(trial: Trial, tally: Tally) -> None:
    result = trial.outcome.result
    genes = result.values.block(genes=trial.outcome.genes)
    basis = covariate_basis(result, np.ones((len(genes), 1)))
    _select(genes, basis, result.counts, trial.settings, tally)


def survey(source: Source, settings: Settings, tally: Tally) -> None:
    """The paper's own experiment: Bayesian log expression, before anything is regressed out."""
    for number, case in enumerate(synthetic_nulls(source)):
        case = case.without_empty_cells()
        counts = Counts.from_anndata(case.counts)
        scored = counts.var.index.get_indexer(case.truth.var_names)
        genes = bayesian_log_cpm(counts).block(genes=scored)
        path = _select(genes, np.full((len(genes), 1), len(genes) ** -0.5), counts, settings, tally)
        if number == 0:
            tried = [
                (position, term_name(term), distance, term == step.term)
                for position, step in enumerate(path)
                for term, distance in step.tried.items()
            ]
            tally.add_table("tried", pd.DataFrame(tried, columns=["step", "term", "d", "chosen"]))


def _select(
    genes: Floats, basis: Floats, counts: Counts, settings: Settings, tally: Tally
) -> list[selection.Step]:
    summaries = np.column_stack([np.log(counts.depth), -counts.detected])
    null = selection.NullGenes(genes, basis)
    published = copy(null)
    path = selection.select_forward(null, summaries, settings.steps)
    needed = selection.steps_needed(path, settings.tolerance)
    tally.add("terms", needed)
    for number, step in enumerate(path):
        tally.add("ks_d", step.distance, f"step{number}")
    tally.add("ks_d", path[0].distance, POOLED)
    tally.add("selected_ks_d", path[needed].distance)
    chosen = {step.term for step in path[: needed + 1]}
    for term in PUBLISHED_TERMS:
        published.add(selection.term_values(summaries, term))
        tally.add("published_chosen", term in chosen, term_name(term))
    tally.add("published_chosen", np.mean([term in chosen for term in PUBLISHED_TERMS]))
    tally.add("published_ks_d", published.distance())
    tally.add("published_gap", published.distance() - min(step.distance for step in path))
    return path


def draw(figure: "Figure", sheet: Sheet) -> None:
    tried, curves, scores = panels.sections(
        figure,
        ("Bayesian log expression: the candidates at each step, the chosen one in orange", 2.6),
        ("Each method, as the best term is added", 2.8),
        ("Scores", panels.list_height(sheet)),
    )
    _candidates(tried, sheet)
    panel = curves.subplots()
    for method in sheet.methods:
        rows = sheet.scores(metric="ks_d", method=method)
        rows = rows[rows["stratum"] != POOLED].sort_values("stratum")
        look = sheet.looks[method].curve
        panel.plot(np.arange(len(rows)), rows["value"], label=plain(method), **look)
    panel.set(xlabel="Terms added", ylabel="KS distance", yscale="log")
    panel.locator_params(axis="x", integer=True)
    panels.legend_beside(panel)
    metrics = ("terms", "ks_d", "selected_ks_d", "published_ks_d")
    panels.dot_panels(scores, sheet, [("", metric, {"condition": CONDITION}) for metric in metrics])


def _candidates(part: "FigureBase", sheet: Sheet) -> None:
    rows = sheet.rows("tried", condition=SURVEY)
    if rows.empty:
        grids.explain(part, "Needs a synthetic null.")
        return
    by_step = part.subplots(1, rows["step"].nunique(), squeeze=False)[0]
    for panel, (step, tried) in zip(by_step, rows.groupby("step"), strict=True):
        colours = np.where(tried["chosen"], COLOURS[1], "0.7")
        panel.bar_label(panel.bar(tried["term"], tried["d"], color=colours), fmt="%.4f", size=6)
        panel.set(title=f"Step {step}", ylim=(0, 1.15 * tried["d"].max()))
        panel.tick_params("x", labelrotation=30, labelsize=6.5)
    by_step[0].set_ylabel("KS distance")


SUITE = Suite(
    title="Covariates that a method still needs",
    paper="Normalisr",
    question="On a synthetic null, how many terms in log depth and the number of zero counts must "
    "be regressed out before no genes look correlated? A term can enter only after its lower ones.",
    reading="A method that needs no term and starts at a small KS distance has removed depth "
    "itself. The top row repeats the experiment by which Normalisr chose its three covariates.",
    conditions={CONDITION: lambda source, _: synthetic_nulls(source)},
    settings=Settings,
    measure=measure,
    survey=survey,
    metrics=(
        Metric("terms", "Terms needed", "Until more would hardly help.", 0, (0, np.inf)),
        Metric("ks_d", "KS distance at the start", "With the method's own covariates.", 0, (0, 1)),
        Metric("selected_ks_d", "KS distance, selected terms", "With those needed.", 0, (0, 1)),
        Metric(
            "published_ks_d",
            "KS distance, the paper's terms",
            "With log depth, its square and the number of zeros.",
            0,
            (0, 1),
        ),
        Metric(
            "published_gap",
            "Left by the paper's terms",
            "That distance less the least one that selection reaches.",
            None,
            (-1, 1),
        ),
        Metric(
            "published_chosen",
            "The paper's terms chosen",
            "Share of its three terms that are among those needed.",
            None,
            (0, 1),
        ),
    ),
    headlines=(),
    positive=null_coexpression.SUITE.positive,
    negative=RAW_COUNTS,
    draw=draw,
)
