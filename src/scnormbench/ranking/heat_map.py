"""One picture of all methods against all headline scores."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from scnormbench.plotting.style import plain
from scnormbench.ranking.means import headline_means, method_means
from scnormbench.ranking.scaling import HEADLINE
from scnormbench.suites import find_suite

SEPARATE_DATASETS = 2
COLOUR_MAP = colormaps["cividis"].with_extremes(bad="white")
STATUS_WORDS = {"not_applicable": "n/a", "failed": "fail"}
KEY = "Bold: the best, or shown to be as good. A refusal counts as 0, and * marks a mean with one"


def draw_heat_map(
    figure: Figure, standings: pd.DataFrame, methods: Sequence[str], captions: Mapping[str, str]
) -> None:
    """A few data sets are shown with their own values; more, as their mean scaled score.

    Methods are in the order of their mean colour.
    """
    headlines = list(standings[HEADLINE].drop_duplicates().itertuples(index=False, name=None))
    if not headlines:
        figure.set_size_inches(8, 1.2)
        figure.text(0.5, 0.4, "No suite of this run has a headline score.", ha="center")
        return
    means = headline_means(standings)
    ranked = method_means(means, methods)
    order = list(ranked["method"])
    names = [plain(f"{r.method}  ({r.scored} of {r.offered})") for r in ranked.itertuples()]
    datasets = list(standings["dataset"].unique())
    if len(datasets) <= SEPARATE_DATASETS:
        table = standings.assign(text=standings["value"].map(_short))
        parts = {captions[name]: table[table["dataset"] == name] for name in datasets}
    else:
        stand_ins = standings.loc[standings["data"] == "stand_in", "dataset"].nunique()
        title = f"Mean scaled score over {len(datasets)} data sets, {stand_ins} of them stand-ins"
        parts = {title: means.assign(text=means["scaled"].map(_short) + refusal_marks(means))}
    figure.set_size_inches(
        0.62 * max(len(headlines), 7) + 3, len(parts) * (0.2 * len(order) + 0.7) + 1.8
    )
    grid = figure.subplots(len(parts), squeeze=False)[:, 0]
    for panel, (title, part) in zip(grid, parts.items(), strict=True):
        draw_cells(panel, part, order, headlines)
        panel.set_yticks(range(len(names)), names)
        panel.set_title(plain(title), pad=27)
        for suite, start, span in column_groups(panel, [each[0] for each in headlines]):
            label = textwrap.fill(suite.replace("_", " "), 10 * span)
            panel.text(start + (span - 1) / 2, -0.65, label, ha="center", va="bottom", size=7)
    label_columns(grid[-1], [_label(*headline) for headline in headlines])
    add_colour_bar(list(grid))
    figure.supxlabel(f"{KEY}. In brackets: the scores that a method has.", size=8)


def refusal_marks(means: pd.DataFrame) -> pd.Series:
    """For each row of `headline_means`."""
    return (means["entered"] > means["datasets"]).map({True: "*", False: ""})


def draw_cells(
    panel: Axes, table: pd.DataFrame, methods: Sequence[str], headlines: Sequence[tuple[str, ...]]
) -> None:
    """Each row of `table` is a cell, with the colour of `scaled` and the words of `text`."""
    shades = np.full((len(methods), len(headlines)), np.nan)
    texts, is_bold = np.full(shades.shape, "–", dtype=object), np.zeros(shades.shape, dtype=bool)
    for row in table.itertuples():
        at = methods.index(row.method), headlines.index((row.suite, row.condition, row.metric))
        shades[at], is_bold[at] = row.scaled, row.tied_with_best
        texts[at] = STATUS_WORDS.get(row.status, row.text)
    for at, text in np.ndenumerate(texts):
        colour = "0.45" if np.isnan(shades[at]) else "white" if shades[at] < 0.55 else "black"
        weight = "bold" if is_bold[at] else "normal"
        panel.text(*at[::-1], text, ha="center", va="center", size=7, color=colour, weight=weight)
    panel.imshow(shades, cmap=COLOUR_MAP, vmin=0, vmax=1, aspect="auto")
    panel.set(xticks=[], frame_on=False)


def column_groups(panel: Axes, names: Sequence[str]) -> list[tuple[str, int, int]]:
    """Draw a gap before each run of equal names, and give its name, first column and width."""
    groups, start = [], 0
    for name, members in groupby(names):
        groups.append((name, start, len(list(members))))
        if start:
            panel.axvline(start - 0.5, color="white", linewidth=3)
        start += groups[-1][2]
    return groups


def label_columns(panel: Axes, labels: Sequence[str]) -> None:
    panel.set_xticks(
        range(len(labels)), labels, rotation=50, ha="right", rotation_mode="anchor", size=7
    )


def add_colour_bar(panels: list[Axes]) -> None:
    scale = panels[0].figure.colorbar(
        ScalarMappable(cmap=COLOUR_MAP), ax=panels, ticks=[0, 1], shrink=0.8, aspect=30, pad=0.01
    )
    scale.set_ticklabels(["negative\ncontrol", "positive\ncontrol"])


def _label(suite_name: str, condition: str, metric: str) -> str:
    suite = find_suite(suite_name)
    is_only = len({headline[0] for headline in suite.headlines}) == 1
    return suite.metric(metric).label + ("" if is_only else f"\n({condition})")


def _short(value: float) -> str:
    if np.isnan(value):
        return "·"
    return f"{value:.{3 if abs(value) < 0.1 else 2 if abs(value) < 10 else 1}f}"
