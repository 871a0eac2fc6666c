"""Users' lists and tables of genes."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from scnormbench.arrays import Bools
from scnormbench.errors import InputError
from scnormbench.matrix.gene_names import NAME_COLUMNS


def read_text_table(path: str, columns: Iterable[str] = (), *, header: bool = True) -> pd.DataFrame:
    """A tab-separated table as text, which must have the given columns."""
    try:
        table = pd.read_csv(
            path, sep="\t", header=0 if header else None, dtype=str, keep_default_na=False
        )
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path} as a tab-separated table: {error}".strip()) from error
    if missing := [name for name in columns if name not in table]:
        raise InputError(f"{path} needs a tab-separated column named {missing[0]!r}")
    return table


def listed_genes(path: str, var: pd.DataFrame) -> Bools:
    """The genes that a file names at the start of a line."""
    names = read_text_table(path, header=False)[0].str.strip()
    return np.logical_or.reduce([known.isin(names[names != ""]) for known in gene_names(var)])


def gene_names(var: pd.DataFrame) -> list[pd.Index]:
    """Each way in which the data set names its genes."""
    return [var.index, *(pd.Index(var[name].astype(str)) for name in NAME_COLUMNS if name in var)]
