"""Guides that compete, and the false positives that follow."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from scnormbench.papers import marks
from scnormbench.papers.data import Data, Missing
from scnormbench.papers.figure import PaperFigure
from scnormbench.papers.normalisr import curves
from scnormbench.papers.normalisr.curves import BLUE, RED

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from scnormbench.papers.page import Page, Panel

OWN: dict[str, Any] = {"method": "normalisr", "test": "linear"}
NODES = {
    "Non-effective\ngRNA": (0, 1),
    "Effective\ngRNA": (1, 1),
    "Targeted\ngene": (1, 0.5),
    "Other\ngene": (1, 0),
}
# The test and the genes, with the curve's name and colour.
NULLS = {
    ("naive", "targeted"): ("Naive, target", "#D55E00"),
    ("naive", "other"): ("Naive, other", "#E69F00"),
    ("aware", "targeted"): ("Aware, target", "#009E73"),
    ("aware", "other"): ("Aware, other", "#0072B2"),
}
KINDS = {"ntc": ("NTC", BLUE), "enhancer": ("Enhancer", "#009E73"), "tss": ("TSS", RED)}
PUBLISHED_RATES = {
    ("naive", "all"): 4.8,
    ("naive", "targeted"): 10.3,
    ("naive", "other"): 4.6,
    ("aware", "all"): 1.5,
}


def draw(page: "Page") -> None:
    grid = page.figure.add_gridspec(2, 1, height_ratios=(4, 5))
    top, bottom = grid[0], grid[1]
    a, p, odds = top.subgridspec(1, 3).subplots(squeeze=False)[0]
    c, d = bottom.subgridspec(1, 2).subplots(squeeze=False)[0]
    data = page.data("screen_null", "gasperini")
    with page.panel("a", a) as panel:
        _scheme(a, panel)
    with page.panel("b", (p, odds), data) as panel:
        _pairs(p, panel, data.rows("guide_pairs", of="p"), "Hypergeometric P-value")
        _pairs(
            odds, panel, data.rows("guide_pairs", of="odds_ratio"), "Odds ratio (3 or more at 3)"
        )
        p.axhline(1, **curves.EXPECTED)
        odds.axvline(1, **curves.EXPECTED)
    with page.panel("c", c, data) as panel:
        _null_p(c, panel, data)
    ratios = _call_ratios(data)
    with page.panel("d", d, data) as panel:
        if ratios.empty:
            raise Missing(data.why_missing(**OWN))
        _inflation(d, panel, ratios)

    page.note(
        "b: all pairs of up to 1,500 random guides. c: FPR is Storey's π₁, at a cut-off of 0.5. "
        "d: 1 is added to both numbers, as either may be 0."
    )
    for (condition, genes), published in PUBLISHED_RATES.items():
        ours = 100 * data.value("storey_fpr", genes, condition=condition, **OWN)
        page.compare("c", f"FPR (%), {condition}, {genes} genes", published, ours, data)
    for kind, published_ratio in (("ntc", "over 15"), ("enhancer", "over 4")):
        ours = ratios.query("kind == @kind and q == 0.2")["ratio"].mean()
        quantity = f"Naive over aware associations at Q ≤ 0.2, {KINDS[kind][0]}"
        page.compare("d", quantity, published_ratio, ours, data)


def _scheme(axes: "Axes", panel: "Panel") -> None:
    panel.record(pd.DataFrame({"node": [name.replace("\n", " ") for name in NODES]}))
    box = {"boxstyle": "round", "facecolor": "0.94", "edgecolor": "0.5", "linewidth": 0.5}
    null, guide, target, other = (
        axes.text(*place, name, ha="center", va="center", bbox=box) for name, place in NODES.items()
    )
    for start, end, style, colour, line in (
        (null, guide, "|-|,widthA=0.3,widthB=0.3", marks.INK, "-"),
        (guide, target, "|-|,widthA=0,widthB=0.3", marks.INK, "-"),
        (target, other, "->", marks.INK, "-"),
        (null, target, "->", RED, "--"),
        (null, other, "->", RED, "--"),
    ):
        ends = {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
        arrow = {"arrowstyle": style, "color": colour, "linestyle": line, "linewidth": 0.8}
        axes.annotate("", end.get_position(), start.get_position(), arrowprops=arrow | ends)
    axes.text(0.53, 1.17, "Cross-association", ha="center", size=5.5)
    axes.text(0.1, 0.3, "False\npositives", ha="center", size=5.5, color=RED)
    axes.set(xlim=(-0.4, 1.35), ylim=(-0.15, 1.2))
    axes.set_axis_off()


def _pairs(axes: "Axes", panel: "Panel", rows: pd.DataFrame, label: str) -> None:
    rows = rows.assign(cdf=rows["density"].cumsum() / rows["density"].sum())
    panel.record(rows.drop(columns="method"), "of", "x", "density", "cdf")
    half = rows["x"].iloc[0]
    edges = np.append(0, rows["x"] + half)
    axes.stairs(rows["density"], edges, color=BLUE)
    axes.set(xlabel=label, xlim=(0, edges[-1]))
    axes.set_ylabel("PDF", color=BLUE)
    cumulative = axes.twinx()
    cumulative.plot(edges, np.append(0, rows["cdf"]), color=RED)
    cumulative.set_ylabel("CDF", color=RED)
    cumulative.set(ylim=(0, 1.02), yticks=np.linspace(0, 1, 6))
    cumulative.spines["right"].set_visible(True)


def _null_p(axes: "Axes", panel: "Panel", data: Data) -> None:
    rows = panel.record(
        data.rows("histogram", **OWN), "condition", "genes", "x", "density", "error"
    )
    for (condition, genes), (name, colour) in NULLS.items():
        if len(curve := rows[(rows["condition"] == condition) & (rows["genes"] == genes)]):
            rate = data.value("storey_fpr", genes, condition=condition, **OWN)
            curves.histogram(axes, curve, colour, f"{name} (FPR {rate:.1%})")
    axes.axhline(1, **curves.EXPECTED)
    axes.set(xlabel="P-value of NTC gRNAs", ylabel="Density", xlim=(0, 1))
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.3 * (high - low))
    axes.legend(loc="upper right")


def _call_ratios(data: Data) -> pd.DataFrame:
    rows = data.any_rows("calls", **OWN)
    if rows.empty or rows["condition"].nunique() < 2:
        return pd.DataFrame(columns=["kind", "q", "ratio"], dtype=float)
    calls = rows.pivot_table("calls", ["dataset", "data", "method", "kind", "q"], "condition")
    return calls.assign(ratio=(calls["naive"] + 1) / (calls["aware"] + 1)).reset_index()


def _inflation(axes: "Axes", panel: "Panel", ratios: pd.DataFrame) -> None:
    panel.record(ratios, "kind", "q", "naive", "aware", "ratio")
    for kind, (name, colour) in KINDS.items():
        if len(curve := ratios[ratios["kind"] == kind]):
            axes.plot(curve["q"], curve["ratio"], "o-", color=colour, ms=2.5, label=name)
    axes.axhline(1, **curves.EXPECTED)
    axes.set(
        xscale="log", xlabel="Nominal Q-value", ylabel="Significant associations, naive / aware"
    )
    axes.set_ylim(0, max(2, 1.1 * ratios["ratio"].max()))
    marks.plain_ticks(axes.xaxis)
    axes.legend()


FIGURE = PaperFigure(
    title="Normalisr, Fig. 5: false positives from cross-associations of guides",
    panels="abcd",
    # The pilot is not drawn. With it, a config of format 1 is still read as this figure.
    reads={"screen_null": ("gasperini", "gasperini_pilot")},
    draw=draw,
    height_mm=130,
)
