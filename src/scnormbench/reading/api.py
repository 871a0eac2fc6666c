"""`scnormbench.read_counts`."""

from pathlib import Path

import anndata
import pandas as pd
from anndata import AnnData
from scipy import io, sparse

from scnormbench.matrix.validation import check_counts


def read_counts(path: str | Path, *, cells: str | Path | None = None) -> AnnData:
    """Raw counts as cells × genes, CSR."""
    path = Path(path)
    if path.is_dir():
        obs, var = (
            pd.read_csv(table, sep="\t", index_col=0, keep_default_na=False)
            for table in (cells or path / "cells.tsv", path / "genes.tsv")
        )
        data = AnnData(sparse.csr_matrix(io.mmread(path / "matrix.mtx.gz").T), obs=obs, var=var)
    else:
        data = anndata.read_h5ad(path)
        data.X = sparse.csr_matrix(data.X)
    check_counts(data.X, str(path))
    return data
