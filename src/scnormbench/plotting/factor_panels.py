"""Size factors against the truth, and the sets of reference genes behind them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.plotting.style import GUIDE, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase

SET_HEIGHT = 1.7
TRUE, ESTIMATED = "log2 true size factor", "log2 estimate"
SIDES = ((-1, "#E69F00", "other"), (0, "0.1", "reference group"), (1, "0.62", "case group"))


def factor_scatter(panel: "Axes", rows: pd.DataFrame) -> None:
    for side, colour, label in SIDES:
        if len(cells := rows[rows["side"] == side]):
            points = cells["true"] / np.log(2), cells["estimate"] / np.log(2)
            panel.plot(*points, ".", ms=3, mew=0, color=colour, label=label)
    panel.axline((0, 0), slope=1, **GUIDE)


def set_panels(
    part: "FigureBase", sheet: Sheet, table: str, condition: str
) -> Iterator[tuple["Axes", pd.DataFrame]]:
    """A row of panels for each method, one for each of its sets."""
    methods = panels.methods_in(sheet, table, condition=condition)
    grid = part.add_gridspec(len(methods), 4)
    for line, method in enumerate(methods):
        by_set = sheet.rows(table, condition=condition, method=method).groupby("set", sort=False)
        for column, (name, rows) in enumerate(by_set):
            panel = part.add_subplot(grid[line, column])
            panel.set_title(plain(f"{method}: {name}"), size=7.5)
            yield panel, rows


def set_factor_scatters(part: "FigureBase", sheet: Sheet, condition: str) -> None:
    for panel, rows in set_panels(part, sheet, "set_cells", condition):
        factor_scatter(panel, rows)
        panel.set(xlabel=TRUE, ylabel=ESTIMATED)
    panels.legend_beside(panel)


def set_instabilities(part: "FigureBase", sheet: Sheet, condition: str) -> None:
    methods = panels.methods_in(sheet, "set_cells", condition=condition)
    grid = part.subplots(len(methods), squeeze=False)[:, 0]
    for panel, method in zip(grid, methods, strict=True):
        rows = sheet.rows("set_cells", condition=condition, method=method)
        by_set = {
            name: cells["instability"].dropna() for name, cells in rows.groupby("set", sort=False)
        }
        panel.boxplot(
            list(by_set.values()),
            tick_labels=[plain(f"{method}: {name}") for name in by_set],
            orientation="horizontal",
            widths=0.6,
            flierprops={"markersize": 2},
        )
        panel.invert_yaxis()
        panel.set_xlabel("Instability of a cell: SD of its log10 ratios")


def set_fold_changes(part: "FigureBase", sheet: Sheet, condition: str) -> None:
    widest = max(1, sheet.rows("set_genes", condition=condition)["logfc"].abs().max() / np.log(2))
    for panel, rows in set_panels(part, sheet, "set_genes", condition):
        panel.hist(rows["logfc"] / np.log(2), 31, range=(-widest, widest), color="0.35")
        panel.set(xlabel="True log2 fold change", ylabel="Genes")
