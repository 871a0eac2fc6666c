"""The journal page that a paper's figure is drawn on."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from scnormbench.papers.data import Data, Missing, Wanted
from scnormbench.papers.datasets import matches
from scnormbench.papers.figure import PlannedFigure, ShownDataset, find_figure
from scnormbench.plotting.style import PRINT_SETTINGS, looks, plain
from scnormbench.tables import read_table, write_table

NUMBER_COLUMNS = ["panel", "quantity", "published", "ours", "data"]
MM_PER_INCH = 25.4
TITLE_MM, LINE_MM, MARGIN_MM = 6, 2.7, 1.5
# The mean width of a letter in a notice or under the figure.
LETTER_MM = 1.1
SMALL = 5.5
STAND_IN_COLOUR = "#B34700"
# Cells × genes, by data set.
Shapes = Mapping[str, tuple[int, int]]


@dataclass(frozen=True)
class Panel:
    letter: str
    drawn: list[pd.DataFrame]

    def record(self, rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """Put what is drawn into the figure's table: `columns` with their keys, or all columns."""
        keys = [key for key in ("dataset", "data", "method") if key in rows]
        kept = rows[list(dict.fromkeys([*keys, *columns]))] if columns else rows
        self.drawn.append(kept.assign(panel=self.letter))
        return rows


class Page:
    """A figure's `draw` lays out `figure`, takes `data` and fills each `panel`."""

    def __init__(self, planned: PlannedFigure, folders: Sequence[Path], shapes: Shapes) -> None:
        self.declared = find_figure(planned.name)
        size = self.declared.width_mm / MM_PER_INCH, self.declared.height_mm / MM_PER_INCH
        self._layout = ConstrainedLayoutEngine(w_pad=0.03, h_pad=0.03)
        # Laid out at another resolution, the letters have other widths and can leave the page.
        self.figure = Figure(size, PRINT_SETTINGS["savefig.dpi"], layout=self._layout)
        self.looks = looks(list(planned.methods))
        self._planned, self._shapes = planned, shapes
        self._read = cache(partial(_read, {folder.name: folder for folder in folders}))
        self._drawn: list[pd.DataFrame] = []
        self._numbers: list[tuple[str, str, float | str, float, str]] = []
        self._sources: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._notes: list[tuple[str, str]] = []
        self._notices: list[tuple[Axes, str]] = []

    def data(self, suite: str, *patterns: str) -> Data:
        """The suite on all the data sets that the figure reads, or on those that match."""
        wanted = patterns or self.declared.reads[suite]
        shown = self._planned.datasets.values()
        datasets = [each for each in shown if suite in each.suites and matches(each.name, wanted)]
        return Data(suite, datasets, wanted, partial(self._read, suite))

    def line_up(self, methods: Iterable[str]) -> list[str]:
        """Those of these methods that the run has, in this order."""
        return [method for method in methods if method in self._planned.methods]

    def title(self, name: str) -> str:
        """A method's or a test's name in print."""
        return plain((self._planned.tests | self._planned.methods).get(name, name))

    @contextmanager
    def panel(self, letter: str, axes: Axes | Iterable[Axes], *data: Data) -> Iterator[Panel]:
        """One of the paper's panels, or a part of one. On `Missing`, it becomes a notice.

        The first part gets the letter. A word in its place, such as "left", is not printed.
        """
        parts = [axes] if isinstance(axes, Axes) else list(axes)
        is_first = not any(letter in set(rows["panel"]) for rows in self._drawn)
        panel = Panel(letter, [])
        try:
            yield panel
        except Missing as missing:
            for part in parts:
                title = part.get_title()
                part.clear()
                part.set(
                    xticks=[],
                    yticks=[],
                    title=title,
                    facecolor="0.96" if part is parts[0] else "none",
                )
                part.spines[:].set_visible(False)
            self._notices.append((parts[0], f"{missing}."))
            panel = Panel(letter, [])
            panel.record(pd.DataFrame({"notice": [str(missing)]}))
        else:
            if names := tuple(dict.fromkeys(d.name for each in data for d in each.datasets)):
                self._sources[names].append(letter)
        self._drawn += panel.drawn
        if len(letter) == 1 and is_first:
            _add_letter(parts[0], letter)

    def compare(
        self, letter: str, quantity: str, published: float | str, ours: float, data: Data
    ) -> None:
        """A number that the paper prints, and ours. The report shows them side by side."""
        self._numbers.append((letter, quantity, published, ours, data.provenance))

    def note(self, text: str, *, stand_in: bool = False) -> None:
        """A line under the figure, for what a reader needs in order to compare it."""
        self._notes.append((text, STAND_IN_COLOUR if stand_in else "0.25"))

    def note_absent(self, data: Data, names: Mapping[str, str], **where: Wanted) -> None:
        """Say why any of these methods, given with their names in print, has no scores."""
        for method, name in names.items():
            if data.datasets and data.any_rows("scores", method=method, status="ok", **where).empty:
                self.note(f"{name} is not shown. {data.why_missing(method=method, **where)}.")

    def table(self) -> pd.DataFrame:
        table = pd.concat(self._drawn, ignore_index=True)
        return table[["panel", *table.columns.drop("panel")]]

    def numbers(self) -> pd.DataFrame:
        return pd.DataFrame(self._numbers, columns=NUMBER_COLUMNS)

    def finish(self) -> None:
        """Add the title and the lines on the data, and fix the layout."""
        width, height = self.declared.width_mm, self.declared.height_mm
        letters = int((width - 2 * MARGIN_MM) / LETTER_MM)
        if self._planned.is_reduced:
            self.note("A quick run, which may have fewer cells and replicates than --full-size.")
        lines = [
            (line, colour)
            for text, colour in [*self._source_lines(), *self._notes]
            for line in textwrap.wrap(text, letters)
        ]
        left, bottom = MARGIN_MM / width, (MARGIN_MM + LINE_MM * len(lines)) / height
        top = 1 - MARGIN_MM / height
        self.figure.text(left, top, self.declared.title, va="top", size=8, weight="bold")
        if any(colour == STAND_IN_COLOUR for _, colour in lines):
            look: dict[str, Any] = {"ha": "right", "va": "top", "size": 7, "weight": "bold"}
            self.figure.text(1 - left, top, "Stand-in data", color=STAND_IN_COLOUR, **look)
        for number, (line, colour) in enumerate(reversed(lines)):
            up = (MARGIN_MM + LINE_MM * number) / height
            self.figure.text(left, up, plain(line), size=SMALL, color=colour)
        self._layout.set(rect=(0, bottom, 1, 1 - bottom - TITLE_MM / height))
        self._layout.execute(self.figure)
        self.figure.set_layout_engine("none")
        for axes, text in self._notices:
            room = int(axes.bbox.width / self.figure.bbox.width * width / LETTER_MM) - 3
            wrapped = plain(textwrap.fill(text, max(room, 12), max_lines=9, placeholder="…"))
            centred: dict[str, Any] = {"ha": "center", "va": "center", "transform": axes.transAxes}
            axes.text(0.5, 0.5, wrapped, size=SMALL, color="0.25", **centred)

    def _source_lines(self) -> Iterator[tuple[str, str]]:
        by_name = {dataset.name: dataset for dataset in self._planned.datasets.values()}
        for names, letters in self._sources.items():
            datasets = [by_name[name] for name in names]
            stand_ins = sum(dataset.data == "stand_in" for dataset in datasets)
            if len(datasets) > 2:
                text = f"{len(datasets)} data sets" + f", {stand_ins} of them stand-ins" * bool(
                    stand_ins
                )
            else:
                text = "; ".join(map(self._described, datasets))
            is_whole = len(set(map(frozenset, self._sources.values()))) == 1
            where = "" if is_whole else f"{', '.join(dict.fromkeys(letters))}: "
            yield f"{where}{text}.", STAND_IN_COLOUR if stand_ins else "0.25"

    def _described(self, dataset: ShownDataset) -> str:
        kind = {"original": "The paper's data", "stand_in": "Stand-in", "user": "Your data"}
        size = "{:,} × {:,} genes".format(*self._shapes[dataset.name])
        return f"{kind[dataset.data]}: {dataset.title} ({size})"


def write_figure(
    planned: PlannedFigure, folders: Sequence[Path], shapes: Shapes, png: Path
) -> Page:
    """Write `png`, and beside it the PDF, the table and NAME_numbers.tsv."""
    with rc_context(PRINT_SETTINGS):
        page = Page(planned, folders, shapes)
        page.declared.draw(page)
        page.finish()
        write_table(page.table(), png.with_suffix(".tsv"))
        write_table(page.numbers(), png.with_name(f"{png.stem}_numbers.tsv"))
        page.figure.savefig(png)
        page.figure.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})
    return page


def _read(folders: Mapping[str, Path], suite: str, table: str) -> pd.DataFrame:
    file = folders[suite] / f"{table}.tsv"
    return read_table(file) if file.exists() else pd.DataFrame()


def _add_letter(axes: Axes, letter: str) -> None:
    """Above the panel, at the left edge of its labels."""

    def left_edge(renderer: Any) -> Any:
        return (axes.axison and axes.yaxis.get_tightbbox(renderer)) or axes.bbox

    coordinates: Any = (left_edge, "axes fraction")
    axes.annotate(letter, (0, 1), (0, 5), coordinates, "offset points", size=8, weight="bold")
