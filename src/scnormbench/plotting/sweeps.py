"""Curves against the pseudocount."""

from typing import TYPE_CHECKING

import pandas as pd

from scnormbench.plotting.style import GUIDE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MARKS = {
    "anscombe": ("1/(4α)", "o"),
    "cpm": ("mean depth / 10⁶", "s"),
    "one": ("1", "D"),
    "cp10k": ("mean depth / 10⁴", "^"),
}


def sweep(panel: "Axes", rows: pd.DataFrame, column: str, colour: str, label: str = "") -> None:
    """`rows` has `pseudocount` and `mark`. Marks get symbols, as their lines could coincide."""
    rows = rows.sort_values("pseudocount")
    panel.plot(rows["pseudocount"], rows[column], color=colour, label=label)
    labelled = panel.get_legend_handles_labels()[1]
    for mark, (name, symbol) in MARKS.items():
        marked = rows[rows["mark"] == mark]
        if marked.empty:
            continue
        entry = "" if f"y₀ = {name}" in labelled else f"y₀ = {name}"
        look = {"mfc": "none", "mec": "0.1", "ms": 5.5, "label": entry}
        panel.plot(marked["pseudocount"], marked[column], symbol, **look)  # type: ignore[arg-type]
        if mark == "anscombe":
            panel.axvline(marked["pseudocount"].iloc[0], **GUIDE)
    panel.set(xscale="log", xlabel="Pseudocount y₀")
