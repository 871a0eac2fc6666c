"""The real counts that need no network."""

from warnings import catch_warnings

import numpy as np
from anndata import AnnData
from scipy import sparse

MYELOID = ("CD14+ Monocyte", "Dendritic")


def pbmc68k() -> AnnData:
    """700 PBMCs by 765 genes from scanpy's package, with its log normalization undone."""
    import scanpy

    with catch_warnings(action="ignore"):
        packaged = scanpy.datasets.pbmc68k_reduced()
    logged = sparse.csr_matrix(packaged.raw.X, dtype=np.float64)
    totals = packaged.obs["n_counts"].to_numpy(dtype=np.float64)
    counts = np.rint(np.expm1(logged.toarray()) * totals[:, None] / 1e4).astype(np.int32)
    obs = packaged.obs[[]].assign(
        label=packaged.obs["bulk_labels"].astype(str),
        group=np.where(packaged.obs["bulk_labels"].isin(MYELOID), "myeloid", "lymphoid"),
    )
    return AnnData(sparse.csr_matrix(counts), obs=obs, var=packaged.raw.var[[]].copy())
