"""Finding genes by whichever name an outside table uses."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from scnormbench.arrays import Ints

SYMBOL_COLUMNS = ("symbol", "gene_symbols", "feature_name")
NAME_COLUMNS = (*SYMBOL_COLUMNS, "gene_ids", "ensembl")
_ENSEMBL_VERSION = r"^(ENS[A-Z]*G\d+)\.\d+$"


def symbols(var: pd.DataFrame) -> pd.Index:
    """Each gene's symbol where one is known, and else its name."""
    column = next((name for name in SYMBOL_COLUMNS if name in var), None)
    if column is None:
        return var.index
    known = var[column].astype(object).fillna("").to_numpy()
    return pd.Index(np.where(known == "", var.index, known))


def find_genes(var: pd.DataFrame, names: Iterable[str]) -> Ints:
    """The position of each name among the genes' names, symbols or identifiers, or -1."""
    columns = [var[name] for name in NAME_COLUMNS if name in var]
    known = _unversioned(name for column in (var.index, *columns) for name in column)
    positions = np.tile(np.arange(len(var)), len(columns) + 1)
    usable = ~known.duplicated() & (known != "")
    return np.append(positions[usable], -1)[known[usable].get_indexer(_unversioned(names))]


def _unversioned(names: Iterable[str]) -> pd.Index:
    texts = pd.Index([name if isinstance(name, str) else "" for name in names], dtype=object)
    return texts.str.replace(_ENSEMBL_VERSION, r"\1", regex=True)
