"""Does PC1 of the samples point at the genes that differ between groups? (PFlog, Fig. 2)"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.arrays import Bools, Floats
from scnormbench.association.interface import Comparison
from scnormbench.association.registry import find_test
from scnormbench.designs.case import Case
from scnormbench.designs.pools import pooled
from scnormbench.designs.source import Source
from scnormbench.designs.subsets import FEWEST, as_counts
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.pca import principal_components
from scnormbench.matrix.values import Stored, Values
from scnormbench.methods.result import Normalized
from scnormbench.methods.transforms.overdispersion import overdispersion
from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.plotting.style import COLOURS
from scnormbench.plotting.sweeps import sweep
from scnormbench.scoring import pseudocounts
from scnormbench.scoring.controls import SHUFFLED
from scnormbench.scoring.loadings import correlation, first_component, low_rank
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.spread import gene_variances
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.tally import Tally
from scnormbench.scoring.trial import Outcome, Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOTTED_GENES = 600


@dataclass(frozen=True)
class Settings:
    rows_are_samples: bool = False
    variable_genes: int = 2000
    sweep_points: int = 90

    def __post_init__(self) -> None:
        require_at_least("pseudobulk", self, variable_genes=FEWEST, sweep_points=0)


def by_sample(source: Source, settings: Settings) -> Iterator[Case]:
    """The scored genes are those that edgeR tests, and their truth is its fold change."""
    pools = pooled(source, rows_are_samples=settings.rows_are_samples)
    counts, in_case = as_counts(pools), pools.obs["in_case"].to_numpy()
    effects = find_test("pseudobulk").run(
        Comparison(
            Normalized(counts, counts.values, scale="counts"),
            in_case[:, None],
            np.arange(pools.n_vars),
            samples=pools.obs["sample"].to_numpy(),
        )
    )
    tested = np.flatnonzero(np.isfinite(effects.change[0]))
    if len(tested) < FEWEST:
        raise NotApplicable(f"only {len(tested)} genes have enough counts in enough samples")
    # Methods must not see the groups, even through a column of the same name as one of these.
    pools.obs = pools.obs.drop(columns=["in_case", "sample"])
    case = Case.of("pseudobulk", pools, tested)
    case.truth.obs["in_case"], case.truth.var["logfc"] = in_case, effects.change[0, tested]
    yield case


def measure(trial: Trial, tally: Tally) -> None:
    outcome = trial.outcome
    values, in_case = outcome.result.adjusted_values(), outcome.obs("in_case")
    found = principal_components(values, 2)
    if found.scores.shape[1] == 0:
        raise NotApplicable("the values are the same in every sample")
    sign = _towards(in_case, found.scores[:, 0])
    loadings, logfc = sign * found.loadings[outcome.genes, 0], outcome.var("logfc")
    tally.add_statistic("loading_r", lambda g: correlation(loadings[g], logfc[g]), len(logfc))
    total = gene_variances(values)
    explained = found.scores[:, 0].var() * found.loadings[:, 0] ** 2
    tally.add_statistic("pc1_variance", lambda g: explained[g].sum() / total[g].sum(), len(total))
    _score_variable_genes(outcome, total, trial.settings.variable_genes, tally)

    second = found.scores[:, 1] if found.scores.shape[1] > 1 else 0.0
    samples = {"pc1": sign * found.scores[:, 0], "pc2": second, "in_case": in_case.astype(int)}
    tally.add_table("samples", pd.DataFrame(samples))
    genes = pd.DataFrame({"logfc": logfc, "loading": loadings})
    tally.add_table("genes", genes.iloc[:: -(-len(genes) // PLOTTED_GENES)])


def _towards(in_case: Bools, scores: Floats) -> int:
    """The sign that makes the case group the higher one."""
    return -1 if correlation(scores, in_case.astype(float)) < 0 else 1


def _oriented_loadings(values: Values, in_case: Bools) -> Floats:
    component = first_component(values)
    return _towards(in_case, component.scores) * component.loadings


def _score_variable_genes(outcome: Outcome, variances: Floats, number: int, tally: Tally) -> None:
    """As Seurat's usual steps would have it: PCA of the most variable genes, each scaled."""
    top = np.argsort(-variances, kind="stable")[: min(number, np.count_nonzero(variances))]
    scaled = outcome.result.adjusted_values().block(genes=top) / np.sqrt(variances[top])
    _, in_top, in_scored = np.intersect1d(top, outcome.genes, return_indices=True)
    if len(in_top) < FEWEST:
        return tally.add("scaled_loading_r", np.nan)
    loadings = _oriented_loadings(Stored(scaled), outcome.obs("in_case"))[in_top]
    logfc = outcome.var("logfc")[in_scored]
    tally.add_statistic(
        "scaled_loading_r", lambda g: correlation(loadings[g], logfc[g]), len(logfc)
    )


def survey(source: Source, settings: Settings, tally: Tally) -> None:
    (case,) = by_sample(source, settings)
    counts, truth = as_counts(case.counts), case.truth
    alpha = overdispersion(counts)
    marks = pseudocounts.marks(alpha, float(counts.depth.mean()))
    tally.add("alpha", alpha)
    tally.add("pseudocount", marks["anscombe"])
    tested = counts.var.index.get_indexer(truth.var_names)
    in_case, logfc = truth.obs["in_case"].to_numpy(), truth.var["logfc"].to_numpy()
    rows = []
    grid = pseudocounts.grid(marks, settings.sweep_points)
    for form, (mark, pseudocount) in product(pseudocounts.FORMS, grid):
        values = pseudocounts.shifted_log(counts, pseudocount, form)
        loadings = _oriented_loadings(values, in_case)[tested]

        def agreement(genes: Bools, loadings: Floats = loadings) -> float:
            return correlation(loadings[genes], logfc[genes])

        rows.append((form, mark, pseudocount, correlation(loadings, logfc) ** 2))
        if mark:
            tally.add_statistic("loading_r", agreement, len(logfc), f"{form}_{mark}")
    tally.add_table("sweep", pd.DataFrame(rows, columns=["form", "mark", "pseudocount", "r2"]))


def _fold_changes(counts: Counts, truth: AnnData, _: np.random.Generator) -> Normalized:
    logfc = truth.var["logfc"].reindex(counts.var.index, fill_value=0).to_numpy()
    return low_rank(counts, truth.obs[["in_case"]].to_numpy(float), logfc[:, None])


def draw(figure: "Figure", sheet: Sheet) -> None:
    methods = panels.methods_in(sheet, "samples")
    samples, genes, swept, scores = panels.sections(
        figure,
        ("The samples: case group filled, reference open", panels.grid_height(len(methods))),
        ("PC1 loadings against edgeR's fold changes", panels.grid_height(len(methods))),
        ("Agreement for log(1 + counts / y₀), against the pseudocount", 2.6),
        ("Scores", panels.list_height(sheet)),
    )
    for method, panel in panels.method_grid(samples, methods, "PC1", "PC2"):
        colour = sheet.looks[method].colour
        for in_case, rows in sheet.rows("samples", method=method).groupby("in_case"):
            panel.plot(rows["pc1"], rows["pc2"], "o", mec=colour, mfc=colour if in_case else "none")
    panels.scatter_grid(genes, sheet, "genes", ("logfc", "logFC"), ("loading", "PC1 loading"))
    panel = swept.subplots()
    for form, colour in zip(pseudocounts.FORMS, COLOURS, strict=False):
        if len(rows := sheet.rows("sweep", form=form)):
            sweep(panel, rows, "r2", colour, form.replace("_", "-"))
    panel.set(ylabel="r² of loadings and logFC", ylim=(0, 1))
    panels.legend_beside(panel)
    panels.dot_panels(scores, sheet, [("", metric, {}) for metric in list(sheet.metrics)[:3]])


SUITE = Suite(
    title="Pseudobulk loadings",
    paper="PFlog",
    question="With counts summed by sample, does the first principal component (PC1), which is "
    "told no labels, find the same genes as a test between the two groups?",
    reading="Points on a rising line and a high r are good. This presumes that the contrast is "
    "the largest difference between the samples: check that PC1 separates the groups.",
    conditions={"by_sample": by_sample},
    measure=measure,
    survey=survey,
    settings=Settings,
    metrics=(
        Metric(
            "loading_r",
            "r of loadings and logFC",
            "Correlation of PC1's loadings with edgeR's log fold changes, over the tested genes.",
            1,
            (-1, 1),
        ),
        Metric(
            "scaled_loading_r",
            "r, variable genes scaled",
            "The same when the PCA takes only the most variable genes, scaled to variance 1.",
            1,
            (-1, 1),
        ),
        Metric("pc1_variance", "PC1's share of variance", "Over all genes.", None, (0, 1)),
        Metric("alpha", "α", "Overdispersion of the summed counts.", None),
        Metric("pseudocount", "Pseudocount", "1/(4α).", None),
    ),
    headlines=(("by_sample", "loading_r"),),
    positive=Control("edgeR's fold changes in the case group, and 0 elsewhere", _fold_changes),
    negative=SHUFFLED,
    draw=draw,
)
