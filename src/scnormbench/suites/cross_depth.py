"""Do a shallow and a deep assay of one tissue give the same PC1? (PFlog, Fig. 3)"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.arrays import Floats
from scnormbench.designs import assays
from scnormbench.designs.case import Case
from scnormbench.designs.source import Source
from scnormbench.designs.subsets import FEWEST, as_counts
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.methods.result import Normalized
from scnormbench.methods.transforms.overdispersion import overdispersion
from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.controls import log_normalized
from scnormbench.scoring.loadings import GENES_SHUFFLED, correlation, first_component, low_rank
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.pseudocounts import shifted_log
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.tally import Tally
from scnormbench.scoring.trial import Outcome, Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SIDES = ("shallow", "deep")
PLOTTED_GENES = 500


@dataclass(frozen=True)
class Settings:
    cells: int = 560
    genes: int = 1000
    fold: float = 12.0
    replicates: int = 3

    def __post_init__(self) -> None:
        require_at_least("cross_depth", self, cells=FEWEST, genes=FEWEST, fold=1, replicates=1)


def two_assays(source: Source, settings: Settings) -> Iterator[tuple[Case, ...]]:
    pair = assays.two_assays(source, settings.cells, source.stream("cross_depth"))
    yield _cases("assay", assays.on_common_genes(pair, settings.genes))


def thinned_halves(source: Source, settings: Settings) -> Iterator[tuple[Case, ...]]:
    if len(assays.batches_by_depth(source)) >= 2:
        raise NotApplicable("the data set has two assays, and needs no thinned stand-in")
    for replicate in range(settings.replicates):
        rng = source.stream("cross_depth", replicate)
        pair = assays.thinned_half(source, settings.cells, settings.fold, rng)
        yield _cases(f"cross_depth{replicate}", assays.on_common_genes(pair, settings.genes))


def _cases(name: str, pair: assays.Pair) -> tuple[Case, ...]:
    oracle = first_component(log_normalized(as_counts(pair[1])).values).loadings
    cases = tuple(Case.of(f"{name}_{side}", data) for side, data in zip(SIDES, pair, strict=True))
    for case in cases:
        case.truth.var["oracle"] = oracle
        case.truth.obs["type"] = case.counts.obs[assays.TYPE_COLUMN]
    return cases


def measure(trial: Trial, tally: Tally) -> None:
    by_side, depth_r2 = {}, []
    for side, outcome in zip(SIDES, trial.outcomes, strict=True):
        component = first_component(outcome.result.adjusted_values())
        by_side[side] = pd.Series(component.loadings[outcome.genes], outcome.truth.var_names)
        depth_r2.append(_score_depth(outcome, component.scores, side, tally))
    tally.add("pc1_depth_r2", max(depth_r2))
    both = pd.DataFrame(by_side).dropna()
    if len(both) < FEWEST:
        raise NotApplicable(f"the method returned only {len(both)} genes for both assays")
    shallow, deep = both.to_numpy().T
    tally.add_statistic("loading_r2", lambda g: correlation(shallow[g], deep[g]) ** 2, len(both))
    if trial.replicate == 0:
        both["shallow"] *= -1 if correlation(shallow, deep) < 0 else 1
        tally.add_table("genes", both.iloc[:: -(-len(both) // PLOTTED_GENES)])


def _score_depth(outcome: Outcome, scores: Floats, side: str, tally: Tally) -> float:
    """Cell types differ in depth for reasons of biology, so compare cells within each."""
    cells = pd.DataFrame({"pc1": scores, "depth": np.log(outcome.result.counts.depth)})
    pc1, depth = (cells - cells.groupby(outcome.obs("type")).transform("mean")).to_numpy().T
    tally.add_statistic(
        "pc1_depth_r2", lambda c: correlation(pc1[c], depth[c]) ** 2, len(pc1), side
    )
    return correlation(pc1, depth) ** 2


def survey(source: Source, settings: Settings, tally: Tally) -> None:
    """Each assay's depth and α, and the paper's rival: log(1 + 4α·counts at the mean depth)."""
    design = two_assays if len(assays.batches_by_depth(source)) >= 2 else thinned_halves
    for cases in design(source, settings):
        loadings = []
        for side, case in zip(SIDES, cases, strict=True):
            counts = as_counts(case.counts)
            alpha = overdispersion(counts)
            tally.add("alpha", alpha, side)
            tally.add("mean_depth", counts.depth.mean(), side)
            values = shifted_log(counts, 1 / (4 * alpha), "depth_divided")
            loadings.append(first_component(values).loadings)
        tally.add("loading_r2", correlation(*loadings) ** 2, "depth_divided_anscombe")


def _same_loadings(counts: Counts, truth: AnnData, rng: np.random.Generator) -> Normalized:
    return low_rank(counts, rng.normal(size=(truth.n_obs, 1)), truth.var[["oracle"]].to_numpy())


def draw(figure: "Figure", sheet: Sheet) -> None:
    where = {"condition": sheet.conditions[0]}
    data = "two assays" if where["condition"] == "assays" else "thinned stand-in for two assays"
    height = panels.grid_height(len(panels.methods_in(sheet, "genes", **where)))
    genes, scores = panels.sections(
        figure,
        (f"PC1 loadings: {data}", height),
        (f"Agreement, and whether PC1 is depth: {data}", panels.list_height(sheet) + 0.2),
    )
    axes = ("deep", "Loading in the deep assay"), ("shallow", "In the shallow assay")
    panels.scatter_grid(genes, sheet, "genes", axes[0], axes[1], **where)
    agreement, *sides = panels.method_rows(scores, sheet, 3, sharex=True)
    panels.dots(agreement, sheet, "loading_r2", **where)
    agreement.set(title="Between the assays", xlim=(-0.03, 1.03))
    for panel, side in zip(sides, SIDES, strict=True):
        panels.dots(panel, sheet, "pc1_depth_r2", side, **where)
        panel.set_title(f"In the {side} assay")


SUITE = Suite(
    title="Loadings across depths",
    paper="PFlog",
    question="When a shallow and a deep assay of one tissue are each analysed alone, do the same "
    "genes make up the first principal component (PC1)? `assays` takes them from the batch "
    "column. Without one, `thinned` is a stand-in: half of the cells lose most of their reads.",
    reading="Points on a line and a high R² of the loadings are good, but only if PC1 is not "
    "depth: two components that both follow depth agree as well, as those of raw counts do.",
    conditions={"assays": two_assays, "thinned": thinned_halves},
    measure=measure,
    survey=survey,
    settings=Settings,
    metrics=(
        Metric(
            "loading_r2",
            "R² of the loadings",
            "Squared correlation of the two assays' PC1 loadings.",
            1,
            (0, 1),
        ),
        Metric(
            "pc1_depth_r2",
            "R² of PC1 and log depth",
            "Squared correlation within cell types; pooled, the larger of the two assays'.",
            0,
            (0, 1),
        ),
        Metric("alpha", "α", "Overdispersion of each assay, on the common genes.", None),
        Metric("mean_depth", "Mean depth", "Of each assay, on the common genes.", None),
    ),
    headlines=tuple(
        (condition, metric)
        for condition in ("assays", "thinned")
        for metric in ("loading_r2", "pc1_depth_r2")
    ),
    positive=Control("the deep assay's loadings in both, with random scores", _same_loadings),
    negative=GENES_SHUFFLED,
    draw=draw,
)
