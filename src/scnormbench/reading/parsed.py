"""What each format's reader hands back, and the limits that all of them keep."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from scnormbench.errors import InputError

LONGEST_SIDE = 50_000_000
MOST_ENTRIES = 20_000_000_000


@dataclass(frozen=True)
class Options:
    orientation: str | None = None
    layer: str | None = None
    keep_spikes: bool = False


@dataclass
class Parsed:
    """Cells × genes, with names that may still repeat. `notes` say what was dropped or inferred."""

    matrix: sparse.csr_matrix
    obs: pd.DataFrame
    var: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    obsm: dict[str, Any] = field(default_factory=dict)
    uns: dict[str, Any] = field(default_factory=dict)
    # The owner of an AnnData has already decided whether spike-ins are among its genes.
    is_curated: bool = False

    def transposed(self) -> "Parsed":
        return replace(self, matrix=self.matrix.T.tocsr(), obs=self.var, var=self.obs, obsm={})

    def keep_genes(self, kept: Any) -> None:
        if not np.all(kept):
            self.matrix, self.var = self.matrix[:, np.flatnonzero(kept)], self.var[kept]

    def keep_cells(self, kept: Any) -> None:
        if not np.all(kept):
            kept = np.asarray(kept)
            self.matrix, self.obs = self.matrix[kept], self.obs[kept]
            self.obsm = {name: values[kept] for name, values in self.obsm.items()}

    def to_anndata(self) -> AnnData:
        # Tables in obsm follow the cells by position, whatever has happened to their names.
        obsm = {
            name: values.set_axis(self.obs.index) if isinstance(values, pd.DataFrame) else values
            for name, values in self.obsm.items()
        }
        return AnnData(self.matrix, obs=self.obs, var=self.var, obsm=obsm, uns=self.uns)


def named(names: Any) -> pd.DataFrame:
    return pd.DataFrame(index=pd.Index([str(name) for name in names], dtype=object))


def numbered(word: str, count: int) -> pd.DataFrame:
    return named(f"{word}{number}" for number in range(1, count + 1))


def check_size(source: Path, shape: tuple[int, ...], entries: int) -> None:
    """Called with what a file declares, before anything is allocated for it."""
    if max(shape, default=0) > LONGEST_SIDE or entries > MOST_ENTRIES:
        raise InputError(
            f"{source} is too large or damaged: it declares {' × '.join(map(str, shape))} with "
            f"{entries:,} entries, and the limits are {LONGEST_SIDE:,} rows or columns and "
            f"{MOST_ENTRIES:,} entries"
        )
