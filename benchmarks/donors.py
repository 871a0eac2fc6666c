"""Donors differ and groups do not: how often does each test make a false discovery?

    python benchmarks/donors.py [OUT.h5ad]

Writes the first draw, if asked, for `scnormbench run OUT.h5ad --group group --sample donor`.
"""

import sys

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

import scnormbench as snb

DONORS, CELLS_EACH, GENES, DRAWS = 8, 100, 2000, 60


def draw(seed: int) -> AnnData:
    rng = np.random.default_rng(seed)
    donor = np.repeat(np.arange(DONORS), CELLS_EACH)
    by_donor = rng.lognormal(-1, 1.3, GENES) * rng.lognormal(0, 0.3, (DONORS, GENES))
    depth = rng.lognormal(0, 0.3, DONORS)[donor] * rng.lognormal(0, 0.3, len(donor))
    counts = rng.negative_binomial(5, 5 / (5 + by_donor[donor] * depth[:, None]))
    obs = pd.DataFrame({"donor": donor, "group": np.where(donor % 2, "b", "a")})
    return AnnData(sparse.csr_matrix(counts), obs=obs.rename(index=str))


def main() -> None:
    for path in sys.argv[1:]:
        draw(0).write_h5ad(path)
    rows = []
    for seed in range(DRAWS):
        data = draw(seed)
        for method, test, sample in (
            ("raw", "pseudobulk", "donor"),
            ("log1p_cp10k", "welch", None),
        ):
            genes = snb.de(
                snb.normalize(data, method), data.obs["group"] == "b", test, sample=sample
            )
            calls = (genes["q"] <= 0.05).sum()
            rows.append({"test": test, "false_discoveries": calls, "draws_with_any": calls > 0})
    print(pd.DataFrame(rows).groupby("test").mean())


if __name__ == "__main__":
    main()
