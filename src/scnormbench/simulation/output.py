"""Groups of simulated cells, and the form in which simulators return counts and truth."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import Ints
from scnormbench.errors import InputError
from scnormbench.simulation.parameters import POSITIVE

MAX_COUNT = np.iinfo(np.int32).max


def assign_groups(rng: np.random.Generator, n_cells: int, shares: Sequence[float]) -> Ints:
    """Each cell's group, in random order."""
    POSITIVE.check_each(group_shares=shares)
    if abs(sum(shares) - 1) > 1e-6:
        raise InputError(f"group_shares must add up to 1, not {sum(shares):g}")
    sizes = np.diff(np.rint(np.cumsum([0, *shares]) * n_cells)).astype(int)
    if not sizes.all():
        raise InputError(f"{n_cells} cells leave a group empty; raise n_cells or its share")
    return rng.permutation(np.repeat(np.arange(len(shares)), sizes))


def simulated_counts(
    blocks: Iterable[Ints], groups: Ints, obs: Mapping[str, Any], var: Mapping[str, Any]
) -> AnnData:
    """`blocks` are dense runs of cells. Group 0 is named `group1`, and so on."""
    matrix = sparse.vstack([sparse.csr_matrix(block) for block in blocks], format="csr")
    check_size(matrix.data)
    labels = pd.Categorical([f"group{group + 1}" for group in groups])
    n_cells, n_genes = matrix.shape
    return AnnData(
        matrix.astype(np.int32),
        obs=pd.DataFrame({"group": labels, **obs}, index=[f"cell{n}" for n in range(n_cells)]),
        var=pd.DataFrame(var, index=[f"gene{n}" for n in range(n_genes)]),
    )


def check_size(counts: Any) -> None:
    if not np.max(counts, initial=0) <= MAX_COUNT:
        raise InputError(f"these parameters give counts above {MAX_COUNT}; lower the depth")
