"""Does a gene with more counts keep a higher value within its cell? (PFlog, Fig. 1)"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from scnormbench.arrays import Floats
from scnormbench.association.ranks import centred_ranks
from scnormbench.designs.case import Case
from scnormbench.designs.shared import observed
from scnormbench.designs.source import Source
from scnormbench.errors import NotApplicable
from scnormbench.matrix.values import spans
from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.controls import RAW_COUNTS
from scnormbench.scoring.loadings import GENES_SHUFFLED
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.suite import Suite
from scnormbench.scoring.tally import Tally
from scnormbench.scoring.trial import Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOTTED_PER_COUNT, PLOTTED_GENES = 25, 400


@dataclass(frozen=True)
class Settings:
    cells: int = 100

    def __post_init__(self) -> None:
        require_at_least("monotonicity", self, cells=1)


def spaced_cells(source: Source, settings: Settings) -> Iterator[Case]:
    case = observed(source)
    step = -(-case.truth.n_obs // settings.cells)
    case.truth.obs["scored"] = np.arange(case.truth.n_obs) % step == 0
    yield case


def measure(trial: Trial, tally: Tally) -> None:
    result, cells = trial.outcome.result, np.flatnonzero(trial.outcome.obs("scored"))
    if len(cells) == 0:
        raise NotApplicable("the method returned none of the scored cells")
    by_cell = np.concatenate(
        [
            spearman(result.counts.values.block(cells[span]), result.values.block(cells[span]))
            for span in spans(len(cells), result.values.shape[1])
        ]
    )
    by_cell = by_cell[np.isfinite(by_cell)]
    if len(by_cell) == 0:
        raise NotApplicable("all genes have the same count within each cell")
    tally.add_statistic("spearman", lambda kept: by_cell[kept].mean(), len(by_cell))
    tally.add_statistic("rank_loss", lambda kept: 1 - abs(by_cell[kept].mean()), len(by_cell))

    counts, values = (form.block(cells[:1])[0] for form in (result.counts.values, result.values))
    points = pd.DataFrame({"log2_count": np.log2(1 + counts), "value": values})
    points = points.groupby("log2_count").head(PLOTTED_PER_COUNT)
    tally.add_table("genes", points.iloc[:: -(-len(points) // PLOTTED_GENES)])


def spearman(counts: Floats, values: Floats) -> Floats:
    """For each row. Constant values keep no ranks and score 0; constant counts have none."""
    first, second = centred_ranks(counts.T), centred_ranks(values.T)
    of_counts, of_values = np.linalg.norm(first, axis=0), np.linalg.norm(second, axis=0)
    norms = np.where(of_counts > 0, of_counts, np.nan) * np.where(of_values > 0, of_values, 1)
    return (first * second).sum(axis=0) / norms


def draw(figure: "Figure", sheet: Sheet) -> None:
    height = panels.grid_height(len(panels.methods_in(sheet, "genes")))
    genes, scores = panels.sections(
        figure,
        ("Value against count, for genes of one cell", height),
        ("Ranks kept within a cell", panels.list_height(sheet)),
    )
    panels.scatter_grid(
        genes, sheet, "genes", ("log2_count", "log2(1 + count)"), ("value", "Value")
    )
    for panel in panels.dot_panels(scores, sheet, [("", metric, {}) for metric in sheet.metrics]):
        panel.set_xlim(min(-0.05, panel.get_xlim()[0]), 1.05)


SUITE = Suite(
    title="Ranks within a cell",
    paper="PFlog",
    question="If one gene has more counts than another in a cell, is its value still the higher? "
    "Marker lists and heat maps that compare genes with each other rely on it.",
    reading="Points on one rising curve and a correlation of 1 mean that ranks are kept. Methods "
    "that treat each gene by its own model give this up on purpose, and raw counts score 1.",
    conditions={"observed": spaced_cells},
    measure=measure,
    settings=Settings,
    metrics=(
        Metric(
            "spearman",
            "Spearman's ρ",
            "Mean over cells of the rank correlation between a cell's values and its counts.",
            1,
            (-1, 1),
        ),
        Metric("rank_loss", "1 − |ρ|", "The same as the paper plots it.", 0, (0, 1)),
    ),
    headlines=(("observed", "spearman"),),
    positive=RAW_COUNTS,
    negative=GENES_SHUFFLED,
    draw=draw,
)
