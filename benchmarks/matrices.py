"""Write a simulated UMI matrix of any size to an .h5ad, a block of cells at a time.

Counts are negative binomial. Depths and gene means are log-normal, and a tenth of the genes
differ between the two groups of `obs["group"]`.
"""

import argparse
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from numba import njit
from scipy import sparse

DISPERSION = 0.15
DEPTH_SIGMA = 0.35
CELLS_A_BLOCK = 500


def write_matrix(path: Path, cells: int, genes: int, depth: float, sigma: float) -> None:
    """`depth` is the median total of a cell; `sigma` the spread of log gene means."""
    rng = np.random.default_rng(1)
    shares = np.tile(rng.lognormal(0, sigma, genes), (2, 1))
    shares[1] *= np.where(rng.random(genes) < 0.1, rng.lognormal(0, 0.7, genes), 1)
    shares /= shares.sum(axis=1, keepdims=True)
    depths, groups = depth * rng.lognormal(0, DEPTH_SIGMA, cells), rng.integers(2, size=cells)
    obs = pd.DataFrame(
        {"group": pd.Categorical.from_codes(groups, ["A", "B"])},
        index=pd.Index([f"cell{n}" for n in range(cells)], dtype=object),
    )
    var = pd.DataFrame(index=pd.Index([f"gene{n}" for n in range(genes)], dtype=object))
    anndata.AnnData(obs=obs, var=var).write_h5ad(path)
    with h5py.File(path, "a") as file:
        empty = sparse.csr_matrix((0, genes), dtype=np.float32)
        anndata.io.write_elem(file, "X", empty, dataset_kwargs={"chunks": (1 << 18,)})
        stored = anndata.io.sparse_dataset(file["X"], should_cache_indptr=False)
        for start in range(0, cells, CELLS_A_BLOCK):
            span = slice(start, start + CELLS_A_BLOCK)
            uniform = rng.random((len(depths[span]), genes), dtype=np.float32)
            parts = _counts(uniform, depths[span], groups[span], shares)
            stored.append(sparse.csr_matrix(parts, uniform.shape))


@njit
def _counts(uniform, depths, groups, shares):
    """The negative binomial's upper quantiles, as the three arrays of a CSR matrix."""
    data, indices = np.empty(uniform.size, np.float32), np.empty(uniform.size, np.int32)
    indptr, stored = np.zeros(len(uniform) + 1, np.int32), 0
    for cell in range(len(uniform)):
        means = depths[cell] * shares[groups[cell]]
        # A count is never more likely than its mean, which settles most entries at once.
        for gene in np.flatnonzero(uniform[cell] < means):
            odds = DISPERSION * means[gene]
            mass = (1 + odds) ** (-1 / DISPERSION)
            count, above = 0, 1 - mass
            while above > max(uniform[cell, gene], 1e-8):
                mass *= (count + 1 / DISPERSION) / (count + 1) * odds / (1 + odds)
                count, above = count + 1, above - mass
            if count:
                data[stored], indices[stored] = count, gene
                stored += 1
        indptr[cell + 1] = stored
    return data[:stored], indices[:stored], indptr


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--cells", type=int, required=True)
    parser.add_argument("--genes", type=int, default=20_000)
    parser.add_argument("--depth", type=float, default=3_300)
    parser.add_argument("--sigma", type=float, default=2.2)
    given = parser.parse_args()
    write_matrix(given.out, given.cells, given.genes, given.depth, given.sigma)
