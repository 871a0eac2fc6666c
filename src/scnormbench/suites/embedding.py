"""Does an embedding follow the detection rate, or invent structure? (Normalisr, Fig. 4)"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING
from warnings import catch_warnings

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.spatial import KDTree

from scnormbench.arrays import Floats
from scnormbench.designs.case import Case
from scnormbench.designs.shared import observed, synthetic_nulls
from scnormbench.designs.source import Source
from scnormbench.errors import InputError, NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.pca import principal_components
from scnormbench.matrix.values import Stored
from scnormbench.methods.result import Normalized
from scnormbench.plotting import grids, panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.controls import RAW_COUNTS, known_log_values
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.tally import Tally
from scnormbench.scoring.trial import Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NULL = "synthetic_null"
NEIGHBOURS = 15
MIN_CELLS = 3 * NEIGHBOURS
PLOTTED_CELLS = 800


@dataclass(frozen=True)
class Settings:
    """Without `umap` the pictures show two PCs. Only `picture_r2` depends on it."""

    umap: bool = True
    components: int = 50
    max_cells: int = 5000

    def __post_init__(self) -> None:
        if self.components < 2 or self.max_cells < MIN_CELLS:
            raise InputError(f"embedding needs at least 2 components and {MIN_CELLS} cells")


def nulls(source: Source, _: Settings) -> Iterator[Case]:
    for case in synthetic_nulls(source):
        case.truth.obs["one_type"] = True
        yield case


def measure(trial: Trial, tally: Tally) -> None:
    settings, cells = trial.settings, np.flatnonzero(trial.outcome.obs("one_type"))
    cells = np.sort(trial.stream("cells").permutation(cells)[: settings.max_cells])
    result = trial.outcome.result.subset(cells)
    detected = trial.outcome.counts.detected[
        trial.outcome.counts.obs.index.get_indexer(result.counts.obs.index)
    ]
    if len(cells) < MIN_CELLS or np.ptp(detected) == 0:
        raise NotApplicable(f"this needs {MIN_CELLS} cells of one type that differ in detection")
    ranks = pd.Series(detected).rank(pct=True).to_numpy()
    values = result.adjusted_values()
    pcs = principal_components(values, settings.components).scores
    if pcs.shape[1] < 2:
        raise NotApplicable("the values vary in fewer than two directions")
    _add_gradient(tally, "detection_r2", pcs, ranks)
    if trial.condition == NULL:
        shuffled = Stored(trial.stream("shuffle").permuted(values.block(), axis=0))
        tally.add("structure", pcs[:, 0].var() / principal_components(shuffled, 1).scores.var())
    if trial.replicate == 0:
        picture = _umap(pcs, trial.seed) if settings.umap else pcs[:, :2]
        _add_gradient(tally, "picture_r2", picture, ranks)
        points = pd.DataFrame({"x": picture[:, 0], "y": picture[:, 1], "rank": ranks})
        shown = points.iloc[:: -(-len(cells) // PLOTTED_CELLS)]
        tally.add_table("cells", shown.assign(axes="UMAP" if settings.umap else "PC"))


def _add_gradient(tally: Tally, metric: str, points: Floats, ranks: Floats) -> None:
    """Neighbours that are less alike than chance, a negative correlation, are no gradient."""
    found = KDTree(points).query(points, NEIGHBOURS + 1)[1]
    # Among cells at one point, a cell need not be its own first neighbour.
    others = found != np.arange(len(points))[:, None]
    around = (ranks[found] * others).sum(axis=1) / others.sum(axis=1)

    def r2(cells: np.ndarray) -> float:
        return max(0.0, np.corrcoef(ranks[cells], around[cells])[0, 1]) ** 2

    tally.add_statistic(metric, r2, len(ranks))


def _umap(pcs: Floats, seed: int) -> Floats:
    with catch_warnings(action="ignore"):
        from umap import UMAP

        # Given the neighbours, UMAP compiles no search of its own.
        distances, neighbours = KDTree(pcs).query(pcs, NEIGHBOURS)
        known = neighbours.astype(np.int32), distances.astype(np.float32)
        model = UMAP(NEIGHBOURS, precomputed_knn=known, random_state=seed % 2**32)
        return model.fit_transform(pcs)


def _noise(counts: Counts, truth: AnnData, rng: np.random.Generator) -> Normalized:
    """Few genes, as a dense matrix of all would be large."""
    genes = truth[:, :500]
    return known_log_values(counts, genes, rng.normal(size=genes.shape))


def draw(figure: "Figure", sheet: Sheet) -> None:
    titles = {"observed": "One cell type", NULL: "The synthetic null, whose cells are all alike"}
    key = ", from the fewest genes detected (purple) to the most (yellow)"
    heights = [1.2 * grids.height(sheet, "cells", condition=name) for name in sheet.conditions]
    parts = panels.sections(
        figure,
        *[(titles[name] + key, h) for name, h in zip(sheet.conditions, heights, strict=True)],
    )
    for part, condition in zip(parts, sheet.conditions, strict=True):
        axes = sheet.rows("cells", condition=condition)["axes"].iloc[0]
        labels = f"{axes} 1", f"{axes} 2"
        text, metrics = "R² {:.2f}", ["detection_r2"]
        if condition == NULL:
            text, metrics = "R² {:.2f}, structure {:.1f}", ["detection_r2", "structure"]
        for method, panel, rows in grids.each_method(
            part, sheet, "cells", labels, "", condition=condition
        ):
            panel.scatter(rows["x"], rows["y"], 2.5, rows["rank"], linewidths=0, rasterized=True)
            panel.set(xticks=[], yticks=[])
            grids.add_score(panel, sheet, text, *metrics, method=method, condition=condition)


SUITE = Suite(
    title="Detection rate in the embedding",
    paper="Normalisr",
    question="Do cells of one type sort by how many genes were detected in them? And does a "
    "synthetic null, whose cells are all alike, show any structure?",
    reading="A disc of mixed colours is good. R² is how well a cell's neighbours in the top PCs, "
    "which UMAP lays out, predict its detection rate; 0 is best. A structure of 1 is none.",
    conditions={"observed": lambda source, _: [observed(source)], NULL: nulls},
    settings=Settings,
    measure=measure,
    metrics=(
        Metric(
            "detection_r2",
            "R² of detection rate",
            f"Of a cell's rank in detected genes on the mean of its {NEIGHBOURS} neighbours in the "
            "top PCs.",
            0,
            (0, 1),
        ),
        Metric("picture_r2", "R² in the picture", "The same in two dimensions.", 0, (0, 1)),
        Metric(
            "structure",
            "Structure in the null",
            "Variance of the first PC, over that after shuffling each gene among the cells.",
            1,
            (0, np.inf),
        ),
    ),
    headlines=((NULL, "detection_r2"),),
    positive=Control("pure noise", _noise),
    negative=RAW_COUNTS,
    draw=draw,
)
