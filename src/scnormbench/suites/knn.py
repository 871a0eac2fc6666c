"""Are a cell's nearest neighbours the right ones? (Ahlmann-Eltze and Huber 2023; PFlog's Note)"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import TYPE_CHECKING

import numpy as np
from anndata import AnnData

from scnormbench.arrays import Floats
from scnormbench.designs.case import Case
from scnormbench.designs.neighbourhoods import Walk, deep_and_thin, gene_halves, walked
from scnormbench.designs.source import Source
from scnormbench.designs.subsets import FEWEST, as_counts, at_most, part, without_empty
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import row_sums
from scnormbench.matrix.pca import principal_components
from scnormbench.matrix.values import Stored
from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.controls import SHUFFLED, log_normalized
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.names import CONTROLS
from scnormbench.scoring.neighbours import ORACLE, graph_case, graph_of, nearest, panel, shared
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.suite import Suite
from scnormbench.scoring.tally import POOLED, Tally
from scnormbench.scoring.trial import Trial
from scnormbench.simulation.walks import linear_walk, random_walk

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FEWEST_RELIABLE = 2
FOLD = 12
BENCHMARKS = {
    "Consistency between two halves of the genes": ("consistency",),
    "Simulation: overlap with the true neighbours": ("linear_walk", "random_walk"),
    "Downsampling: reliable neighbours of the deep data found again": ("downsampling",),
    f"The method's own neighbours, found again after {FOLD}-fold thinning": ("twelvefold",),
}


@dataclass(frozen=True)
class Settings:
    cells: int = 1000
    replicates: int = 3
    neighbours: int = 50
    consistency_components: int = 50
    linear_walk_components: int = 10
    random_walk_components: int = 200
    downsampling_components: int = 10
    twelvefold_components: int = 10
    twelvefold_neighbours: int = 10
    walk_genes: int = 5000
    branch_cells: int = 1200
    thinned_depth: int = 5000

    def __post_init__(self) -> None:
        least = dict.fromkeys(vars(self), 1) | {"neighbours": FEWEST_RELIABLE, "walk_genes": FEWEST}
        require_at_least("knn", self, **(least | {"cells": 2 * self.neighbours + 1}))

    def components(self, condition: str) -> int:
        return getattr(self, f"{condition}_components")


def _draws(
    source: Source, settings: Settings, condition: str
) -> Iterator[tuple[str, AnnData, np.random.Generator]]:
    """For each replicate, a name for its cases, its cells and its random stream."""
    for replicate in range(settings.replicates):
        rng = source.stream("knn", condition, replicate)
        cells = at_most(settings.cells, source.data.n_obs, rng)
        yield f"{condition}{replicate}", without_empty(part(source.data, cells)), rng


def _log_components(data: AnnData, number: int) -> Floats:
    return principal_components(log_normalized(as_counts(data)).values, number).scores


def consistency(source: Source, settings: Settings) -> Iterator[tuple[Case, ...]]:
    for name, data, rng in _draws(source, settings, "consistency"):
        halves = gene_halves(data, rng)
        whole = part(data, data.obs_names.get_indexer(halves[0].obs_names))
        oracle = _log_components(whole, settings.consistency_components)
        yield tuple(
            graph_case(f"{name}_{side}", half, oracle, settings.neighbours)
            for side, half in zip("ab", halves, strict=True)
        )


def simulation(condition: str, source: Source, settings: Settings) -> Iterator[Case]:
    straight = partial(linear_walk, branch_cells=settings.branch_cells)
    walk: Walk = straight if condition == "linear_walk" else random_walk
    for name, template, rng in _draws(source, settings, condition):
        counts, truth = walked(template, walk, settings.walk_genes, rng)
        oracle = principal_components(Stored(truth), settings.components(condition)).scores
        case = graph_case(name, counts, oracle, settings.neighbours)
        case.truth.uns["reference"] = nearest(truth, settings.neighbours, rng)
        yield case


def downsampling(source: Source, settings: Settings) -> Iterator[Case]:
    depth = float(np.median(as_counts(source.data).depth))
    if depth < 2 * settings.thinned_depth:
        raise NotApplicable(
            f"the median depth of {depth:.0f} is under twice the setting thinned_depth, "
            f"{settings.thinned_depth}"
        )
    for name, data, rng in _draws(source, settings, "downsampling"):
        deep, thin = deep_and_thin(data, settings.thinned_depth / depth, rng)
        views = [
            principal_components(values, settings.downsampling_components).scores
            for values in panel(as_counts(deep))
        ]
        case = graph_case(name, thin, views[0], settings.neighbours)
        graphs = (nearest(view, settings.neighbours, rng) for view in views)
        case.truth.uns["reference"] = reduce(lambda a, b: a.multiply(b).tocsr(), graphs)
        yield case


def twelvefold(source: Source, settings: Settings) -> Iterator[tuple[Case, ...]]:
    for name, data, rng in _draws(source, settings, "twelvefold"):
        pair = deep_and_thin(data, 1 / FOLD, rng)
        oracle = _log_components(pair[0], settings.twelvefold_components)
        yield tuple(
            graph_case(f"{name}_{side}", counts, oracle, settings.twelvefold_neighbours)
            for side, counts in zip(("deep", "thin"), pair, strict=True)
        )


def measure(trial: Trial, tally: Tally) -> None:
    settings, rng = trial.settings, trial.stream("ties")
    is_twelvefold = trial.condition == "twelvefold"
    number = settings.twelvefold_neighbours if is_twelvefold else settings.neighbours
    components = settings.components(trial.condition)
    found, *others = (graph_of(outcome, components, number, rng) for outcome in trial.outcomes)
    if others:
        overlap = shared(found, others[0])
        possible: Floats = np.full(len(overlap), number)
    else:
        reference = trial.outcome.truth.uns["reference"]
        scored = row_sums(reference) >= FEWEST_RELIABLE
        if not scored.any():
            raise NotApplicable(f"no cell has {FEWEST_RELIABLE} reliable neighbours")
        overlap, possible = shared(found, reference)[scored], row_sums(reference)[scored]
    tally.add_statistic("overlap", lambda cells: overlap[cells].mean(), len(overlap))
    tally.add_statistic("recovered", lambda c: overlap[c].sum() / possible[c].sum(), len(overlap))


def draw(figure: "Figure", sheet: Sheet) -> None:
    scored = {t: [c for c in names if c in sheet.conditions] for t, names in BENCHMARKS.items()}
    shown = {title: names for title, names in scored.items() if names}
    parts = panels.sections(figure, *[(title, panels.list_height(sheet) + 0.5) for title in shown])
    for section, (title, names) in zip(parts, shown.items(), strict=True):
        columns = [(name.replace("_", " "), "overlap", {"condition": name}) for name in names]
        for axes, name in zip(panels.dot_panels(section, sheet, columns), names, strict=True):
            axes.set_xlim(left=0)
            if len(BENCHMARKS[title]) == 1:
                axes.set_title("")
            _add_relative_axis(axes, sheet, name)


def _add_relative_axis(axes: "Axes", sheet: Sheet, condition: str) -> None:
    """The published figures show each overlap divided by the mean over methods."""
    rows = sheet.scores(metric="overlap", stratum=POOLED, condition=condition)
    if (mean := rows.loc[~rows["method"].isin(CONTROLS), "value"].mean()) > 0:
        scale = partial(np.multiply, 1 / mean), partial(np.multiply, mean)
        axes.secondary_xaxis("top", functions=scale).set_xlabel("Relative to the methods' mean")


SUITE = Suite(
    title="Nearest neighbours",
    paper="PFlog",
    question="Clusters and embeddings rest on each cell's nearest neighbours. Are they the same "
    "in two halves of the genes, the true ones in a simulation, and those of the deep data after "
    "reads are taken away?",
    reading="A larger overlap is better. `consistency` and `twelvefold` compare a method with "
    "itself, so they reward any signal that both matrices share, depth included.",
    conditions={
        "consistency": consistency,
        "linear_walk": partial(simulation, "linear_walk"),
        "random_walk": partial(simulation, "random_walk"),
        "downsampling": downsampling,
        "twelvefold": twelvefold,
    },
    measure=measure,
    settings=Settings,
    metrics=(
        Metric(
            "overlap",
            "Shared neighbours",
            "Mean number of a cell's neighbours that the reference has too.",
            np.inf,
            (0, np.inf),
        ),
        Metric("recovered", "Share recovered", "The same as a share of the reference.", 1, (0, 1)),
    ),
    headlines=tuple(
        (condition, "overlap")
        for condition in ("consistency", "linear_walk", "random_walk", "downsampling")
    ),
    positive=ORACLE,
    negative=SHUFFLED,
    draw=draw,
)
