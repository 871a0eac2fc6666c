"""How much of sequencing depth is left in the values? (PFlog, Fig. 1)"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from scnormbench.arrays import Floats
from scnormbench.designs.shared import observed
from scnormbench.errors import NotApplicable
from scnormbench.matrix.covariates import residuals
from scnormbench.matrix.pca import principal_components
from scnormbench.matrix.values import Values
from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.controls import RAW_COUNTS, SHUFFLED
from scnormbench.scoring.fits import explained, fit_basis
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.suite import Suite
from scnormbench.scoring.tally import Tally
from scnormbench.scoring.trial import Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COMPONENTS = 10
PLOTTED_CELLS = 300


def measure(trial: Trial, tally: Tally) -> None:
    result = trial.outcome.result
    depth = result.counts.depth
    if np.ptp(depth) == 0:
        raise NotApplicable("all cells have the same depth")
    sums = cell_sums(result.values)[:, None]
    tally.add_statistic(
        "cell_sum_r2", lambda cells: explained(depth[cells], sums[cells]), len(depth)
    )

    # Cell types differ in depth for reasons of biology, so look within one.
    one_type = np.flatnonzero(trial.outcome.obs("one_type"))
    log_depth = np.log(depth[one_type])
    number = min(COMPONENTS, len(one_type) // 3)
    pcs = principal_components(result.subset(one_type).adjusted_values(), number).scores
    tally.add_statistic(
        "pc_r2", lambda cells: explained(log_depth[cells], pcs[cells], adjust=True), len(pcs)
    )
    tally.add_statistic(
        "pc1_r2", lambda cells: explained(log_depth[cells], pcs[cells, :1]), len(pcs)
    )

    shown = slice(None, None, -(-len(one_type) // PLOTTED_CELLS))
    points = {
        "log10_depth": log_depth / np.log(10),
        "cell_sum": sums[one_type, 0],
        "predicted": (log_depth - residuals(log_depth, fit_basis(pcs))) / np.log(10),
    }
    tally.add_table("cells", pd.DataFrame(points).iloc[shown])


def cell_sums(values: Values) -> Floats:
    """Sums that differ only by rounding, as after centring, are made exactly equal."""
    n_cells, n_genes = values.shape
    sums = values.for_products().times(np.ones(n_genes))
    some = np.linspace(0, n_cells - 1, min(n_cells, PLOTTED_CELLS)).astype(int)
    largest = np.abs(values.block(some)).sum(axis=1).max()
    # The margin allows for values that a script stored in single precision.
    return sums if sums.std() > 1e-6 * largest else np.full_like(sums, sums.mean().round(3))


def draw(figure: "Figure", sheet: Sheet) -> None:
    height = panels.grid_height(len(panels.methods_in(sheet, "cells")))
    sums, predicted, scores = panels.sections(
        figure,
        ("Cell sums against depth, in one cell type", height),
        (f"Depth as predicted from the top {COMPONENTS} PCs, in one cell type", height),
        ("Scores", panels.list_height(sheet)),
    )
    depth = ("log10_depth", "log10 depth")
    panels.scatter_grid(sums, sheet, "cells", depth, ("cell_sum", "Sum of the cell's values"))
    for panel in panels.scatter_grid(
        predicted, sheet, "cells", depth, ("predicted", "Predicted log10 depth")
    ):
        panel.set_ylim(panel.get_xlim())
    panels.dot_panels(scores, sheet, [("", metric, {}) for metric in sheet.metrics], sharex=True)


SUITE = Suite(
    title="Depth left in the values",
    paper="PFlog",
    question="After normalization, can you still tell how deeply a cell was sequenced? If the top "
    "principal components (PCs) can, clusters and embeddings will follow depth.",
    reading="Flat clouds and a low R² are good. A method that centres or rescales each cell has "
    "constant sums whatever else it does, so judge by the PCs.",
    conditions={"observed": lambda source, _: [observed(source)]},
    measure=measure,
    metrics=(
        Metric(
            "cell_sum_r2",
            "R² of cell sums",
            "Squared correlation of each cell's sum of values with its depth; 0 for constant sums.",
            0,
            (0, 1),
        ),
        Metric(
            "pc_r2",
            "R² of top PCs",
            f"Adjusted R² of log depth on the top {COMPONENTS} PCs of one cell type.",
            0,
            (0, 1),
        ),
        Metric("pc1_r2", "R² of PC1", "R² of log depth on the first PC alone.", 0, (0, 1)),
    ),
    headlines=(("observed", "pc_r2"),),
    positive=SHUFFLED,
    negative=RAW_COUNTS,
    draw=draw,
)
