"""`scnormbench.read_counts`. Importing this module loads no numerical library."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from scnormbench.errors import InputError, unknown_name
from scnormbench.reading.locating import input_files

if TYPE_CHECKING:
    from anndata import AnnData
    from pandas import DataFrame

__all__ = ["ORIENTATIONS", "input_files", "read_cell_table", "read_counts"]

ORIENTATIONS = ("genes_by_cells", "cells_by_genes")


def read_counts(
    path: str | Path,
    *,
    cells: str | Path | None = None,
    orientation: str | None = None,
    layer: str | None = None,
    in_memory: bool = False,
) -> "AnnData":
    """Raw counts as cells × genes, CSR, with unique names and no QC.

    `cells` is a table of labels, joined by cell name; by default a `cells.tsv` or `metadata.tsv`
    beside the matrix. `orientation` says how the file is laid out, as one of `ORIENTATIONS`.
    `layer` chooses a layer, an R object or a worksheet. What is dropped or inferred is logged in
    one line. Raises `InputError`, naming the cause, for a file that does not hold counts.
    An .h5ad of over 400 million values is opened backed, unless `in_memory` is set.
    """
    from scnormbench.reading.backed import open_if_large
    from scnormbench.reading.formats import announce, read_path
    from scnormbench.reading.parsed import Options

    if orientation is not None:
        orientation = re.sub(r"[-_ ](by|x)[-_ ]", "_by_", orientation.lower())
        if orientation not in ORIENTATIONS:
            raise unknown_name("orientation", orientation, ORIENTATIONS)
    if not isinstance(cells, str | Path | None):
        raise InputError("cells must be the path of a table; join a DataFrame to obs yourself")
    table = _existing_table(cells) if cells else None
    file = Path(path).expanduser()
    if (
        not (in_memory or orientation or layer)
        and (large := open_if_large(file, table)) is not None
    ):
        return large
    return announce(read_path(file, Options(orientation, layer), table), path)


def read_cell_table(path: str | Path) -> "DataFrame":
    """A table of labels, indexed by cell name."""
    from scnormbench.reading.cell_tables import read_labels, without_repeats

    return without_repeats(read_labels(_existing_table(path)), path)


def _existing_table(path: str | Path) -> Path:
    table = Path(path).expanduser()
    if not table.is_file():
        raise InputError(f"the cell table {table} does not exist")
    return table
