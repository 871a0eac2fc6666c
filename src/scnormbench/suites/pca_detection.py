"""Do the first two PCs show cell types, or how many genes were detected? (ISnorm, Fig. 4)"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse
from scipy.special import fdtrc

from scnormbench.arrays import Floats, Ints
from scnormbench.designs.case import Case
from scnormbench.designs.gene_tables import listed_genes
from scnormbench.designs.source import Source
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.pca import principal_components
from scnormbench.matrix.values import Stored
from scnormbench.methods.result import Normalized
from scnormbench.plotting.pca_figure import draw
from scnormbench.scoring.controls import RAW_COUNTS, SHUFFLED
from scnormbench.scoring.fits import explained
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.scaling import log_totals
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.spread import squared_deviations
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.tally import Tally
from scnormbench.scoring.trial import Trial

PLOTTED_CELLS = 400
FEWEST_CELLS, MOST_GROUPS = 5, 15
SHARE = (0, 1)


@dataclass(frozen=True)
class Settings:
    """The `loading_genes` largest loadings of each PC are looked up in `marker_genes_file`."""

    marker_genes_file: str = ""
    loading_genes: int = 100

    def __post_init__(self) -> None:
        require_at_least("pca_detection", self, loading_genes=1)


def _groups(source: Source) -> tuple[Ints, list[str]]:
    """Each cell's number among the larger groups, or -1, and their names."""
    if not source.entry.get("group"):
        return np.full(source.data.n_obs, -1), []
    labels = source.labels("group")
    sizes = labels.value_counts()
    names = [name for name in source.groups_by_size() if sizes[name] >= FEWEST_CELLS][:MOST_GROUPS]
    return pd.Index(names, dtype=object).get_indexer(labels), names


def observed(source: Source, settings: Settings) -> Iterator[Case]:
    case = Case.of("observed", source.data)
    case.truth.obs["group"], names = _groups(source)
    case.truth.uns["groups"] = [*names, "other"]
    if settings.marker_genes_file:
        case.truth.var["marker"] = listed_genes(settings.marker_genes_file, source.data.var)
    yield case


def measure(trial: Trial, tally: Tally) -> None:
    outcome, result = trial.outcome, trial.outcome.result
    found = principal_components(result.adjusted_values(), 3)
    if found.scores.shape[1] < 2:
        raise NotApplicable("the values vary in fewer than two dimensions")
    pcs, group, size = found.scores[:, :2], outcome.obs("group"), len(found.scores)
    detected, totals = result.counts.detected, log_totals(result)
    within = _centred(np.column_stack([detected, pcs]), group)

    tally.add_statistic("detection_r2", lambda c: explained(detected[c], pcs[c]), size)
    tally.add_statistic(
        "within_r2", lambda c: explained(within[c, 0], within[c, 1:], adjust=True), size
    )
    squares = squared_deviations(result.adjusted_values())
    tally.add_statistic("pc1_variance", lambda c: (pcs[c, 0] ** 2).sum() / squares[c].sum(), size)
    if group.max() > 0:
        tally.add_statistic("separation", lambda c: separation(pcs[c], group[c]), size)
        tally.add_statistic("separation3", lambda c: separation(found.scores[c], group[c]), size)
    if np.isfinite(totals).all():
        # A method that equalizes totals leaves only rounding in them.
        totals = (totals - np.median(totals)).round(9)
        if np.ptp(totals):
            tally.add_statistic("total_r2", lambda c: explained(totals[c], pcs[c, :1]), size)
        _add_by_group(tally, "total", totals, group, outcome.truth.uns["groups"])
    if "marker" in outcome.truth.var:
        order = np.argsort(-np.abs(found.loadings[outcome.genes, :2]), axis=0)
        leading = np.unique(order[: trial.settings.loading_genes])
        tally.add("markers", outcome.var("marker")[leading].sum())

    names = np.asarray(outcome.truth.uns["groups"], dtype=object)
    points = {"pc1": pcs[:, 0], "pc2": pcs[:, 1], "detected": detected, "total": totals}
    table = pd.DataFrame(points | {"group": group, "stratum": names[group]})
    tally.add_table("cells", table.sample(min(size, PLOTTED_CELLS), random_state=0))


def survey(source: Source, _: Settings, tally: Tally) -> None:
    group, names = _groups(source)
    if len(names) < 2:
        raise NotApplicable("the data set has fewer than two groups of cells")
    _add_by_group(tally, "detected", np.ravel((source.data.X > 0).sum(axis=1)), group, names)


def _add_by_group(tally: Tally, metric: str, values: Floats, group: Ints, names: Any) -> None:
    """Each group's mean, and the p-value of a one-way ANOVA."""
    labelled, numbers = group >= 0, np.unique(group[group >= 0])
    for number in numbers:
        tally.add(metric, values[group == number], f"group:{names[number]}")
    if len(numbers) > 1 and (within := _centred(values[:, None], group)[labelled].var()) > 0:
        dof = len(numbers) - 1, labelled.sum() - len(numbers)
        ratio = max(float(values[labelled].var() / within) - 1, 0) * dof[1] / dof[0]
        tally.add(f"{metric}_anova_p", fdtrc(*dof, ratio))


def _centred(columns: Floats, group: Ints) -> Floats:
    return columns - pd.DataFrame(columns).groupby(group).transform("mean").to_numpy()


def separation(points: Floats, group: Ints) -> float:
    """Balanced accuracy of a linear discriminant, rescaled from 0 at chance to 1."""
    points, group = points[group >= 0], group[group >= 0]
    centres = pd.DataFrame(points).groupby(group).mean()
    if len(centres) < 2:
        return np.nan
    precision = np.linalg.pinv(np.cov(_centred(points, group).T))
    offsets = points[:, None] - centres.to_numpy()
    nearest = centres.index[((offsets @ precision) * offsets).sum(axis=2).argmin(axis=1)]
    accuracy = pd.Series(nearest == group).groupby(group).mean().mean()
    return float((accuracy * len(centres) - 1) / (len(centres) - 1))


def _shuffled_in_groups(counts: Counts, truth: AnnData, rng: np.random.Generator) -> Normalized:
    group = truth.obs["group"].to_numpy()
    members = [np.flatnonzero(group == number) for number in np.unique(group)]
    parts = [SHUFFLED.build(counts.subset(cells), truth, rng).values.whole() for cells in members]
    values = sparse.vstack(parts, format="csr")[np.argsort(np.concatenate(members))]
    return Normalized(counts, Stored(values), scale="log1p")


SUITE = Suite(
    title="PCA and detection rate",
    paper="ISnorm",
    question="Do the first two principal components (PCs) separate the labelled groups, or do they "
    "follow the number of genes detected in each cell?",
    reading="Groups apart, with no colour gradient inside them, are good. Cell types do differ in "
    "detected genes, so judge by the R² within groups.",
    conditions={"observed": observed},
    settings=Settings,
    measure=measure,
    survey=survey,
    metrics=(
        Metric("detection_r2", "R² of detection", "Detected genes on PC1 and PC2.", 0, SHARE),
        Metric("within_r2", "R² within groups", "The same, adjusted, within groups.", 0, SHARE),
        Metric(
            "separation",
            "Separation, 2 PCs",
            "Balanced accuracy of a linear discriminant on two PCs, from 0 at chance to 1.",
            1,
            (-1, 1),
            chance=0,
        ),
        Metric("separation3", "Separation, 3 PCs", "The same on three PCs.", 1, (-1, 1), chance=0),
        Metric("pc1_variance", "Variance in PC1", "Its share of all variance.", None, SHARE),
        Metric("total_r2", "R² of total on PC1", "Log normalized total on PC1.", None, SHARE),
        Metric("markers", "Markers", "Listed genes with high loadings.", np.inf, (0, np.inf)),
        Metric("total", "Log total, less the median cell's", "Mean in one group.", None),
        Metric("total_anova_p", "ANOVA p of totals", "Log normalized total by group.", None, SHARE),
        Metric("detected", "Detected genes", "Mean in one group.", None, (0, np.inf)),
        Metric("detected_anova_p", "ANOVA p of detection", "Detected genes by group.", None, SHARE),
    ),
    headlines=(("observed", "within_r2"),),
    positive=Control("log-normalized values shuffled within each group", _shuffled_in_groups),
    negative=RAW_COUNTS,
    draw=draw,
)
