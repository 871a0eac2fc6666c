"""SIM-II of the PLS paper: gamma gene means, which library size scales all alike."""

from collections.abc import Sequence

import numpy as np
from anndata import AnnData

from scnormbench.simulation.three_groups import check, draw_groups, has_effect


def simulate(
    rng: np.random.Generator,
    *,
    n_genes: int = 3000,
    group_sizes: Sequence[int] = (200, 200, 200),
    scenario: str = "library_size",
    de_share: float = 0.05,
    size: float = 0.1,
) -> AnnData:
    check(n_genes, group_sizes, scenario, de_share, size)
    base = rng.gamma(2, 1 / 2, n_genes)
    low, high = (0.5, 2) if has_effect(scenario, "library_size") else (1, 1)
    factors = rng.uniform(low, high, sum(group_sizes))
    return draw_groups(
        rng,
        base,
        np.outer(factors, base),
        factors,
        group_sizes=group_sizes,
        scenario=scenario,
        de_share=de_share,
        size=size,
    )
