"""The folders through which an R script gets counts and returns values, all genes × cells."""

from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import io, sparse

from scnormbench.errors import MethodFailed


def write_input(counts: AnnData, folder: Path) -> None:
    folder.mkdir()
    io.mmwrite(folder / "matrix.mtx", counts.X.T, symmetry="general")
    for name, labels in (("genes", counts.var_names), ("cells", counts.obs_names)):
        (folder / f"{name}.txt").write_text("".join(f"{label}\n" for label in labels), "utf-8")
    counts.obs.to_csv(folder / "cells.tsv", sep="\t", index_label="cell")


def read_output(folder: Path, counts: AnnData) -> AnnData:
    """Names that the script does not write are the input's."""
    cells, genes = (
        pd.Index(_lines(folder / f"{name}.txt") or default)
        for name, default in (("cells", list(counts.obs_names)), ("genes", list(counts.var_names)))
    )
    obs = pd.DataFrame(index=cells)
    if factors := _lines(folder / "size_factors.txt"):
        obs["size_factor"] = pd.to_numeric(factors, errors="coerce")
    if (folder / "matrix.mtx").exists():
        values = sparse.csr_matrix(io.mmread(folder / "matrix.mtx").T)
        if values.nnz > np.prod(values.shape) / 2:
            values = values.toarray()
    elif factors:
        if not (obs["size_factor"] > 0).all():
            raise MethodFailed("some size factors are zero, negative or missing")
        scale = np.exp(np.log(obs["size_factor"]).mean()) / obs["size_factor"].to_numpy()
        values = (sparse.diags(scale) @ counts[cells, genes].X).log1p()
    else:
        raise MethodFailed("the script wrote neither matrix.mtx nor size_factors.txt")
    if values.shape != (len(cells), len(genes)):
        raise MethodFailed(
            f"matrix.mtx is {values.shape[1]} × {values.shape[0]}, "
            f"not {len(genes)} genes × {len(cells)} cells"
        )
    timed = _lines(folder / "cpu_seconds.txt")
    notes = {"cpu_seconds": float(timed[0])} if timed else {}
    return AnnData(values, obs=obs, var=pd.DataFrame(index=genes), uns=notes)


def _lines(file: Path) -> list[str]:
    return file.read_text("utf-8").splitlines() if file.exists() else []
