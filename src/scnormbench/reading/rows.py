"""The rows of a delimited text file or a worksheet, as text."""

import csv
import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from scnormbench.errors import InputError, unknown_name
from scnormbench.reading.streams import content_kind, open_bytes, open_text, reading

SAMPLED_LINES = 60
Row = tuple[int, list[str]]

_NOT_A_TABLE = {
    "empty": "is empty",
    "html": "is a web page, not data; download the file again",
    "lfs_pointer": "is a Git LFS pointer; fetch the real file with `git lfs pull`",
    "xls": "is in the old .xls format; save it as .xlsx or CSV",
}
_INVISIBLE = {0xA0: " ", 0x202F: " ", 0x200B: None, 0xFEFF: None}
_LABEL_WORDS = (
    "genes?|features?|symbols?|names?|ids?|ensembl|entrez|cells?|barcodes?|bc|samples?|index|"
    "wells?|rows?|spikes?|grna|transcripts?|target|tracking|hgnc|mgi|unnamed"
)


@dataclass
class Rows:
    """Rows that are not blank, each with its line number."""

    rows: Iterator[Row]
    delimiter: str
    notes: list[str]

    def peek(self, count: int) -> list[Row]:
        head = list(islice(self.rows, count))
        self.rows = chain(head, self.rows)
        return head

    def skip(self, count: int) -> None:
        self.rows = islice(self.rows, count, None)


def is_label_heading(text: str) -> bool:
    """Whether this heads a column of names, as `gene_id` does, rather than being a name."""
    pattern = rf"(?i)|x|V1|Unnamed: 0|\D*(?<![a-z])({_LABEL_WORDS}){{1,3}}(?![a-z])\D*"
    return re.fullmatch(pattern, text.strip()) is not None


def clean(text: str) -> str:
    """Without the differences that cannot be seen, which would split one label into two."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return text.strip(" \t\r\n\0")


def usual_width(rows: Iterable[list[str]]) -> int:
    """Later rows count for more, as titles come first."""
    widths = [len(row) for row in rows]
    return Counter(widths[len(widths) // 2 :][::-1]).most_common(1)[0][0] if widths else 0


@contextmanager
def open_rows(path: Path, *, sheet: str | None = None, spaces: bool = True) -> Iterator[Rows]:
    """`spaces=False` is for lists of names, in which an unquoted space is part of a name."""
    with reading(path):
        kind = content_kind(path)
    if kind == "xlsx":
        yield from _sheet_rows(path, sheet)
        return
    if kind != "text":
        fault = "is not a table in UTF-8 text; if it is a table, save it as CSV UTF-8"
        raise InputError(f"{path} {_NOT_A_TABLE.get(kind, fault)}")
    with open_text(path) as text:
        with reading(path):
            head = list(islice(text, SAMPLED_LINES))
            delimiter = _delimiter([line for line in head if line.strip()], spaces)
        reader = csv.reader(chain(head, text), delimiter=delimiter, skipinitialspace=True)
        yield Rows(_filled(((reader.line_num, row) for row in reader), path), delimiter, [])


def _filled(rows: Iterator[Row], path: Path) -> Iterator[Row]:
    with reading(path):
        yield from (row for row in rows if any(field.strip() for field in row[1]))


def _delimiter(lines: list[str], spaces: bool) -> str:
    """The one that cuts the most lines into equally many fields, or one fewer for R's header."""

    def agreement(delimiter: str) -> float:
        if not any(delimiter in line for line in lines):
            return 0
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:  # With the wrong delimiter a wide line is one enormous field.
            return 0
        width = usual_width(rows)
        fits = sum(len(row) > 1 and width - len(row) in (0, 1) for row in rows)
        return fits / len(rows)

    scores = {delimiter: agreement(delimiter) for delimiter in ("\t", ";", ",", "|")}
    best = max(scores, key=lambda delimiter: scores[delimiter])
    if scores[best] >= 0.5 or not (spaces or (lines and lines[0].startswith('"'))):
        return best if spaces or scores[best] >= 0.5 else "\t"
    return " " if agreement(" ") > scores[best] else best


def _sheet_rows(path: Path, name: str | None) -> Iterator[Rows]:
    from openpyxl import load_workbook

    with open_bytes(path) as stream:
        with reading(path):
            book = load_workbook(stream, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if name is not None and name not in sheets:
            raise unknown_name("sheet", name, sheets)
        for sheet in sheets.values():
            sheet.reset_dimensions()  # Some writers declare a wrong size.
        notes = []
        if name is None:
            with reading(path):
                name = max(sheets, key=lambda title: _sheet_rank(sheets[title]))
            notes = [f"read sheet {name!r} of {len(sheets)}"] if len(sheets) > 1 else []
        yield Rows(_filled(_sheet_text(sheets[name]), path), "", notes)


def _sheet_rank(sheet: Any) -> tuple[bool, bool, int]:
    """A visible sheet named as counts comes first, then the one that starts with most values."""
    is_counts = re.fullmatch(r"(?i)(raw|umi|read)?[ _]?counts?|raw", sheet.title) is not None
    rows = islice(sheet.iter_rows(values_only=True), SAMPLED_LINES)
    filled = sum(value is not None for row in rows for value in row)
    return sheet.sheet_state == "visible", is_counts, filled


def _sheet_text(sheet: Any) -> Iterator[Row]:
    width = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        width = max(width, len(values))
        yield number, [_cell_text(value) for value in values] + [""] * (width - len(values))


def _cell_text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, float) and re.fullmatch(r"\d+\.\d{3}", str(value)):
        return f"{value}0"  # A stored number is no thousands separator in doubt.
    return "" if value is None else str(value)
