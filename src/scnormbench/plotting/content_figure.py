"""The figure of mRNA content and DE calls by stage."""

from typing import TYPE_CHECKING

import numpy as np

from scnormbench.plotting import comparisons, panels
from scnormbench.plotting.sheet import Sheet

if TYPE_CHECKING:
    from matplotlib.figure import Figure, FigureBase


def draw(figure: "Figure", sheet: Sheet) -> None:
    test = comparisons.preferred_test(sheet, "edger_qlf", "nb_score")
    where = {"condition": sheet.conditions[0], "test": test}
    shown = f"{where['condition']}, {test} test"
    # Content does not depend on the test, so take it from the one that serves most methods.
    widest = sheet.scores(metric="content_logfc").groupby("test").size()
    for_content = where | {"test": widest.idxmax() if len(widest) else test}
    grids = [
        comparisons.strata_of(sheet, "content", **for_content),
        comparisons.strata_of(sheet, "genes_up", **where),
        comparisons.strata_of(sheet, "maternal_up", **where),
    ]
    titles = [
        f"Normalized total of each group: {where['condition']}",
        f"Genes called down (blue) and up (orange): {shown}",
        f"Maternal genes called up at FDR 0.05 (dark) and 0.15 (light): {shown}",
    ]
    content, counts, maternal, scores = panels.sections(
        figure,
        *[
            (title, comparisons.grid_or_note(methods, len(strata)))
            for title, (methods, strata) in zip(titles, grids, strict=True)
        ],
        ("Change in content from the first stage to the last", panels.list_height(sheet)),
    )
    if grids[0][0]:
        comparisons.intervals_by_stratum(content, sheet, "content", **for_content)
    else:
        comparisons.note(content, "Needs a method that rescales counts.")
    _bars(counts, sheet, ("genes_down", "genes_up"), where, stacked=False)
    if grids[2][0]:
        _bars(maternal, sheet, ("maternal_up", "maternal_up_weak"), where, stacked=True)
    else:
        comparisons.note(maternal, "Needs a list of this data set's genes as maternal_genes_file.")
    columns = [
        (condition, metric, for_content | {"condition": condition})
        for condition in sheet.conditions
        for metric in ("content_logfc", "content_error")
        if len(sheet.scores(condition=condition, metric=metric))
    ]
    if columns:
        panels.dot_panels(scores, sheet, columns)


def _bars(
    part: "FigureBase", sheet: Sheet, metrics: tuple[str, str], where: dict[str, str], stacked: bool
) -> None:
    for _, panel, rows in comparisons.strata_grid(part, sheet, metrics, "Genes", **where):
        first, second = (each["value"].to_numpy() for each in rows)
        lines = np.arange(len(first))
        if stacked:
            panel.barh(lines, first, 0.6, color="#A50F15")
            panel.barh(lines, second, 0.6, left=first, color="#FCAE91")
        else:
            panel.barh(lines - 0.18, first, 0.36, color="#0072B2")
            panel.barh(lines + 0.18, second, 0.36, color="#D55E00")
