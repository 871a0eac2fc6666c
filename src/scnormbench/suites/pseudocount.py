"""How much does the choice of pseudocount matter? (PFlog, Supplementary Note Figs. 2 and 3)"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from scnormbench.arrays import Bools
from scnormbench.designs.case import Case
from scnormbench.designs.source import Source
from scnormbench.designs.subsets import (
    FEWEST,
    as_counts,
    at_most,
    part,
    with_own_depth,
    without_empty,
)
from scnormbench.errors import NotApplicable
from scnormbench.matrix.pca import principal_components
from scnormbench.methods.transforms.overdispersion import overdispersion
from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.plotting.style import COLOURS
from scnormbench.plotting.sweeps import sweep
from scnormbench.scoring import pseudocounts
from scnormbench.scoring.controls import SHUFFLED
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.neighbours import ORACLE, graph_case, graph_of, nearest, shared
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.suite import Suite
from scnormbench.scoring.tally import Tally
from scnormbench.scoring.trial import Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MIN_DETECTION = 0.01
# The paper's eight settings of α and mean depth.
MODELS = (
    (0.090, 228771), (0.234, 55642), (0.242, 125184), (0.405, 818),
    (0.797, 63974), (1.064, 50291), (4.03, 7402), (6.65, 7254),
)  # fmt: skip
MODEL_TOTALS = np.geomspace(1e2, 1e7, 81)
MODEL_REPLICATES = 20


@dataclass(frozen=True)
class Settings:
    cells: int = 1000
    genes: int = 3000
    components: int = 10
    neighbours: int = 50
    sweep_points: int = 95

    def __post_init__(self) -> None:
        require_at_least("pseudocount", self, genes=FEWEST, components=1, neighbours=1)
        require_at_least("pseudocount", self, cells=2 * self.neighbours + 1, sweep_points=0)


def abundant_genes(source: Source, settings: Settings) -> Iterator[Case]:
    """The reference is the graph of the centred shifted logarithm at the pseudocount 1/(4α)."""
    rng = source.stream("pseudocount")
    data = part(source.data, at_most(settings.cells, source.data.n_obs, rng))
    counts = as_counts(data)
    common = np.flatnonzero(counts.detection_rates > MIN_DETECTION)
    genes = common[np.argsort(-counts.gene_means[common], kind="stable")[: settings.genes]]
    data = with_own_depth(without_empty(part(data, genes=np.sort(genes))))
    counts = as_counts(data)
    values = pseudocounts.shifted_log(counts, 1 / (4 * overdispersion(counts)))
    points = principal_components(values, settings.components).scores
    case = graph_case("abundant_genes", data, points, settings.neighbours)
    case.truth.uns["reference"] = nearest(points, settings.neighbours, rng)
    yield case


def measure(trial: Trial, tally: Tally) -> None:
    settings, outcome = trial.settings, trial.outcome
    found = graph_of(outcome, settings.components, settings.neighbours, trial.stream("ties"))
    overlap = shared(found, outcome.truth.uns["reference"])
    tally.add_statistic("overlap", lambda cells: overlap[cells].mean(), len(overlap))


def survey(source: Source, settings: Settings, tally: Tally) -> None:
    for alpha, depth in MODELS:
        _sweep_model(alpha, depth, source.stream("pseudocount model", depth), tally)
    # The model needs no data. The condition's rows give the reason if the data will not do.
    with suppress(NotApplicable):
        _sweep_neighbours(source, settings, tally)


def _sweep_neighbours(source: Source, settings: Settings, tally: Tally) -> None:
    (case,) = abundant_genes(source, settings)
    counts, rng, rows = as_counts(case.counts), source.stream("pseudocount sweep"), []
    alpha = overdispersion(counts)
    tally.add("alpha", alpha)
    marks = pseudocounts.marks(alpha, float(counts.depth.mean()))
    for mark, pseudocount in pseudocounts.grid(marks, settings.sweep_points):
        values = pseudocounts.shifted_log(counts, pseudocount)
        points = principal_components(values, settings.components).scores
        overlap = shared(nearest(points, settings.neighbours, rng), case.truth.uns["reference"])
        rows.append((mark, pseudocount, overlap.mean()))
        if mark:
            tally.add_statistic("overlap", partial(np.average, overlap, None), len(overlap), mark)
    tally.add_table("sweep", pd.DataFrame(rows, columns=["mark", "pseudocount", "overlap"]))


def _sweep_model(alpha: float, depth: int, rng: np.random.Generator, tally: Tally) -> None:
    marks = pseudocounts.marks(alpha, depth)
    swept = np.array([*marks.values(), *depth / MODEL_TOTALS])
    draws = np.array(
        [
            pseudocounts.modelled_variation(rng, alpha, depth, depth / swept)
            for _ in range(MODEL_REPLICATES)
        ]
    )
    medians = np.median(draws, axis=0)
    for column, mark in [*enumerate(marks), (int(medians.argmin()), "minimum")]:

        def median(kept: Bools, column: int = column) -> float:
            return float(np.median(draws[kept, column]))

        tally.add_statistic("model_cv", median, MODEL_REPLICATES, f"{mark}_alpha{alpha:g}")
        if mark in marks:
            tally.add("model_cv_excess", medians[column] - medians.min(), mark)
    curve = {"mark": [*marks, *[""] * len(MODEL_TOTALS)], "pseudocount": swept, "cv": medians}
    tally.add_table("model", pd.DataFrame({"alpha": alpha, "depth": depth, **curve}))


def draw(figure: "Figure", sheet: Sheet) -> None:
    neighbours, model, methods = panels.sections(
        figure,
        ("Neighbours shared with those at y₀ = 1/(4α), for centred log(1 + counts / y₀)", 2.5),
        ("Modelled spread of the genes' variances: the paper's eight settings, no data", 3.9),
        ("Each method's neighbours shared with the same reference", panels.list_height(sheet)),
    )
    panel = neighbours.subplots()
    if len(rows := sheet.rows("sweep")):
        sweep(panel, rows, "overlap", COLOURS[0])
    panel.set(ylabel=sheet.metrics["overlap"].label, ylim=(0, 1.05 * panel.get_ylim()[1]))
    panels.legend_beside(panel)
    grid = model.subplots(2, len(MODELS) // 2, sharey=True)
    for panel, (alpha, depth) in zip(grid.ravel(), MODELS, strict=True):
        if len(rows := sheet.rows("model", depth=depth)):
            sweep(panel, rows, "cv", COLOURS[0])
        panel.set_title(f"α = {alpha:g}, mean depth {depth:,}")
    model.supylabel(sheet.metrics["model_cv"].label, size=8)
    panels.legend_beside(grid[0, -1])
    panels.dot_panels(methods, sheet, [("", "overlap", {"condition": "abundant_genes"})])


SUITE = Suite(
    title="Sensitivity to the pseudocount",
    paper="PFlog",
    question="How far do a cell's neighbours move when the pseudocount of a centred logarithm "
    "moves from 1/(4α), and at which pseudocount does a model give all genes the same variance?",
    reading="A broad peak means that the choice matters little. The overlap is complete at "
    "1/(4α) by construction, so it shows likeness to that choice, not accuracy, and ranks nothing.",
    conditions={"abundant_genes": abundant_genes},
    measure=measure,
    survey=survey,
    settings=Settings,
    metrics=(
        Metric(
            "overlap",
            "Shared neighbours",
            "Mean number of a cell's neighbours that the centred logarithm at 1/(4α) has too.",
            None,
            (0, np.inf),
        ),
        Metric("alpha", "α", "Overdispersion of the abundant genes.", None),
        Metric(
            "model_cv",
            "Modelled CV",
            "Coefficient of variation over genes of the modelled variance; median of 20 draws.",
            None,
            (0, np.inf),
        ),
        Metric(
            "model_cv_excess",
            "Modelled CV above its minimum",
            "How far a pseudocount's CV lies above the lowest of the sweep, over eight settings.",
            None,
            (0, np.inf),
        ),
    ),
    headlines=(),
    positive=ORACLE,
    negative=SHUFFLED,
    draw=draw,
)
