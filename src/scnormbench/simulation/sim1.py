"""SIM-I of the PLS paper: each gene's log mean is linear in log depth, with a slope of its own."""

from collections.abc import Sequence

import numpy as np
from anndata import AnnData

from scnormbench.seeds import random_stream
from scnormbench.simulation.parameters import at_least
from scnormbench.simulation.three_groups import check, draw_groups, has_effect

LOG_DEPTH, LOG_DEPTH_SD = 6, 0.2


def simulate(
    rng: np.random.Generator,
    *,
    n_genes: int = 3000,
    group_sizes: Sequence[int] = (200, 200, 200),
    scenario: str = "library_size",
    de_share: float = 0.05,
    size: float = 0.1,
    gene_seed: int = 0,
) -> AnnData:
    """Replicates share their genes, which `gene_seed` alone determines.

    `true_size_factor` is exact for a gene of the average slope, 1.
    """
    check(n_genes, group_sizes, scenario, de_share, size)
    at_least(0).check(gene_seed=gene_seed)
    genes = random_stream(gene_seed, "sim1")
    intercepts, slopes = genes.uniform(-7, -5, n_genes), genes.uniform(0.9, 1.1, n_genes)
    base = np.exp(intercepts + slopes * LOG_DEPTH)
    shifts = rng.normal(0, LOG_DEPTH_SD * has_effect(scenario, "library_size"), sum(group_sizes))
    return draw_groups(
        rng,
        base,
        base * np.exp(np.outer(shifts, slopes)),
        np.exp(shifts),
        group_sizes=group_sizes,
        scenario=scenario,
        de_share=de_share,
        size=size,
    )
