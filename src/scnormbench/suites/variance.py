"""Do all genes end up with a similar variance? (PFlog, Fig. 1)"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.arrays import Floats
from scnormbench.designs.case import Case
from scnormbench.designs.shared import observed
from scnormbench.designs.source import Source
from scnormbench.designs.subsets import as_counts
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.methods.result import Normalized
from scnormbench.methods.transforms.overdispersion import overdispersion
from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.controls import RAW_COUNTS, log_normalized
from scnormbench.scoring.curves import slopes_at, variation
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.neighbours import unit_variance
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.spread import BundledVariances
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.tally import JACKKNIFE_FOLDS, Tally
from scnormbench.scoring.trial import Outcome, Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXPRESSED_MEAN, EXPRESSED_DETECTION = 0.05, 0.01
PLOTTED_GENES = 400
TICKS = (0, 0.5, 1, 3, 10, 30, 100)


@dataclass(frozen=True)
class Settings:
    gene_cells: int = 1

    def __post_init__(self) -> None:
        require_at_least("variance", self, gene_cells=1)


def detected_genes(source: Source, settings: Settings) -> Iterator[Case]:
    case = observed(source)
    scored = np.rint(case.truth.var["detection"] * case.truth.n_obs) >= settings.gene_cells
    if scored.sum() < 2:
        raise NotApplicable(f"{scored.sum()} genes are detected in {settings.gene_cells} cells")
    yield replace(case, truth=case.truth[:, scored.to_numpy()].copy())


def measure(trial: Trial, tally: Tally) -> None:
    outcome = trial.outcome
    means = outcome.result.counts.gene_means[outcome.genes]
    expressed = (means > EXPRESSED_MEAN) & (outcome.var("detection") >= EXPRESSED_DETECTION)
    variances = BundledVariances(outcome.result.values, outcome.genes, 2 * JACKKNIFE_FOLDS)
    size = len(variances.sizes)
    tally.add_statistic("variance_cv", lambda kept: variation(variances.of(kept)), size)
    tally.add_statistic("expressed_cv", lambda kept: variation(variances.of(kept)[expressed]), size)
    modelled = _modelled(outcome)[expressed]
    tally.add_statistic("modelled_cv", lambda genes: variation(modelled[genes]), len(modelled))

    measured = variances.of(np.ones(size, dtype=bool))
    varying = np.flatnonzero(measured > 0)
    by_mean = varying[np.argsort(-means[varying], kind="stable")]
    shown = by_mean[:: max(1, -(-len(by_mean) // PLOTTED_GENES))]
    points = {"log10_mean": np.log10(means[shown]), "log10_variance": np.log10(measured[shown])}
    tally.add_table("genes", pd.DataFrame(points))


def _modelled(outcome: Outcome) -> Floats:
    """h′(μ)² (μ + αμ²) for the scored genes, or NaN without such an h or a positive α."""
    means = outcome.result.counts.gene_means
    if (slopes := slopes_at(outcome.result, means)) is not None:
        with suppress(NotApplicable):
            of_counts = means + overdispersion(outcome.counts) * means**2
            scored = slopes[outcome.genes]
            # A constant gene that a method standardized has no finite slope, and no variance.
            return np.where(np.isfinite(scored), scored, 0) ** 2 * of_counts[outcome.genes]
    return np.full(len(outcome.genes), np.nan)


def survey(source: Source, _: Settings, tally: Tally) -> None:
    tally.add("mean_depth", as_counts(source.data).depth.mean())


def _standardized(counts: Counts, *_: AnnData | np.random.Generator) -> Normalized:
    return Normalized(counts, unit_variance(log_normalized(counts).values))


def draw(figure: "Figure", sheet: Sheet) -> None:
    genes, scores = panels.sections(
        figure,
        ("Variance against mean count", panels.grid_height(len(panels.methods_in(sheet, "genes")))),
        ("Spread of the genes' variances", panels.list_height(sheet)),
    )
    axes = ("log10_mean", "log10 mean count"), ("log10_variance", "log10 variance")
    for panel in panels.scatter_grid(genes, sheet, "genes", *axes):
        low, high = panel.get_ylim()
        panel.set_ylim(min(low, high - 2), max(high, low + 1))
    columns = [("", metric, dict[str, str]()) for metric in list(sheet.metrics)[:3]]
    largest = sheet.scores(condition="observed")["value"].max()
    for panel in panels.dot_panels(scores, sheet, columns, sharex=True):
        panel.set_xscale("symlog", linthresh=1)
        panel.set_xticks(TICKS, [f"{tick:g}" for tick in TICKS])
        panel.set_xlim(-0.05, 1.5 * max(1, largest))


SUITE = Suite(
    title="Variance stabilization",
    paper="PFlog",
    question="Counts of abundant genes vary far more than those of rare ones. After "
    "normalization, do a few genes still hold most of the variance, and so decide the PCA?",
    reading="Flat clouds and a low coefficient of variation (CV) are good. Scaling each gene "
    "achieves 0 whatever else it does, and real differences between cell types raise the CV. The "
    "modelled CV exists only for a linear, square-root or log1p function of the counts.",
    conditions={"observed": detected_genes},
    measure=measure,
    survey=survey,
    settings=Settings,
    metrics=(
        Metric("variance_cv", "CV, all genes", "CV over genes of their variance.", 0, (0, np.inf)),
        Metric(
            "expressed_cv",
            "CV, expressed genes",
            "The same over genes with a mean count above 0.05, detected in 1% of cells.",
            0,
            (0, np.inf),
        ),
        Metric(
            "modelled_cv",
            "Modelled CV, expressed genes",
            "CV of the variance that the delta method predicts for negative binomial counts.",
            0,
            (0, np.inf),
        ),
        Metric("mean_depth", "Mean depth", "The data set's mean count per cell.", None),
    ),
    headlines=(("observed", "variance_cv"),),
    positive=Control("log-normalized values with each gene scaled to variance 1", _standardized),
    negative=RAW_COUNTS,
    draw=draw,
)
