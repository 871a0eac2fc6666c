"""What SIM-I and SIM-II of the PLS paper (Singh et al. 2024) share."""

from collections.abc import Sequence

import numpy as np
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import Floats, Ints
from scnormbench.errors import InputError, unknown_name
from scnormbench.simulation.output import simulated_counts
from scnormbench.simulation.parameters import POSITIVE, PROBABILITY, at_least

EFFECTS = ("library_size", "composition", "dropout")
SCENARIOS = ("none", *EFFECTS, "all")
FOLD, ACTIVE_SHARE = 8, 0.7
INFLATED_SHARE, INFLATIONS = 0.05, (12, 20)
DROPOUT = (0.1, 0.3)


def check(
    n_genes: int, group_sizes: Sequence[int], scenario: str, de_share: float, size: float
) -> None:
    at_least(1).check(n_genes=n_genes)
    at_least(1).check_each(group_sizes=group_sizes)
    PROBABILITY.check(de_share=de_share)
    POSITIVE.check(size=size)
    if scenario not in SCENARIOS:
        raise unknown_name("scenario", scenario, SCENARIOS)
    if len(group_sizes) < 2:
        raise InputError("group_sizes must list two groups or more")
    if len(group_sizes) * round(de_share * n_genes) + round(INFLATED_SHARE * n_genes) > n_genes:
        raise InputError(f"de_share is each group's own share of the genes; {de_share} is too much")


def has_effect(scenario: str, effect: str) -> bool:
    return scenario in (effect, "all")


def draw_groups(
    rng: np.random.Generator,
    base: Floats,
    means: Floats,
    size_factors: Floats,
    *,
    group_sizes: Sequence[int],
    scenario: str,
    de_share: float,
    size: float,
) -> AnnData:
    """`base` is each gene's mean, and `means` (cells × genes) includes the library sizes.

    `layers["reference"]` is the matrix from which the paper takes its true fold changes: a second
    draw at equal library sizes if those vary, or else the counts themselves.
    """
    n_groups, n_genes = len(group_sizes), len(base)
    groups = np.repeat(np.arange(n_groups), group_sizes)
    owner = np.full(n_genes, -1)
    owned = np.repeat(np.arange(n_groups), round(de_share * n_genes))
    owner[: len(owned)] = owned
    is_active = groups[:, None] == owner

    def draw(expected: Floats) -> Ints:
        fold = np.where(is_active, FOLD * (rng.random(is_active.shape) < ACTIVE_SHARE), 1)
        return rng.negative_binomial(size, size / (size + fold * expected))

    counts = draw(means)
    inflation = np.ones((n_groups, n_genes), dtype=np.int64)
    if has_effect(scenario, "composition"):
        chosen = rng.permutation(np.flatnonzero(owner < 0))[: round(INFLATED_SHARE * n_genes)]
        inflation[:, chosen] = rng.integers(*INFLATIONS, (n_groups, len(chosen)), endpoint=True)
        counts *= inflation[groups]
    if has_effect(scenario, "dropout"):
        counts *= rng.random(counts.shape) >= rng.uniform(*DROPOUT, n_genes)
    reference = draw(base) if has_effect(scenario, "library_size") else counts

    levels = inflation[:2] * np.where(owner == np.arange(2)[:, None], FOLD * ACTIVE_SHARE, 1)
    var = {
        "true_mean": base,
        "is_de": owner >= 0,
        "de_group": owner + 1,
        "is_inflated": inflation[0] > 1,
        "true_logfc": np.log(levels[1] / levels[0]),
    }
    data = simulated_counts([counts], groups, {"true_size_factor": size_factors}, var)
    data.layers["reference"] = sparse.csr_matrix(reference.astype(np.int32))
    return data
