"""Counts summed by sample, for the two groups of a contrast."""

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from scnormbench.designs.source import Source
from scnormbench.matrix.counts import DEPTH_COLUMN


def pooled(source: Source, *, rows_are_samples: bool) -> AnnData:
    """One row for each sample and group, with `obs["sample"]` (a number) and `obs["in_case"]`.

    Genes without a count come back, under made-up names: centring a row averages over them.
    """
    data = source.data
    samples = data.obs_names.to_numpy() if rows_are_samples else source.labels("sample").to_numpy()
    groups, contrast = source.labels("group").to_numpy(), source.contrast()
    cells = np.flatnonzero(np.isin(groups, contrast) & (samples != ""))
    keys = 2 * pd.factorize(samples[cells])[0] + (groups[cells] == contrast[0])
    pools, rows = np.unique(keys, return_inverse=True)
    summing = sparse.csr_matrix((np.ones(len(cells)), (rows, cells)), (len(pools), data.n_obs))
    obs = pd.DataFrame(
        {"sample": pools // 2, "in_case": pools % 2 == 1},
        index=[f"pool{number}" for number in range(len(pools))],
    )
    if DEPTH_COLUMN in data.obs:
        obs[DEPTH_COLUMN] = summing @ data.obs[DEPTH_COLUMN].to_numpy()
    empty = [f"empty gene {n}" for n in range(data.uns["before_qc"]["empty_genes"])]
    matrix = (summing @ data.X).tocsr().sorted_indices()
    matrix.resize(len(pools), data.n_vars + len(empty))
    # Methods read gene symbols, which must stay text.
    text = data.var.select_dtypes(exclude=["number", "bool"]).astype(object)
    var = text.reindex([*data.var_names, *empty]).fillna("").astype(str)
    return AnnData(matrix, obs=obs, var=var)
