"""The Splat model (Zappia, Phipson and Oshlack 2017), with Splatter's defaults."""

from collections.abc import Iterator, Sequence
from math import inf

import numpy as np
from anndata import AnnData
from scipy.special import expit

from scnormbench.arrays import Floats, Ints
from scnormbench.errors import InputError
from scnormbench.matrix.values import spans
from scnormbench.simulation.output import assign_groups, check_size, simulated_counts
from scnormbench.simulation.parameters import (
    FINITE,
    NOT_NEGATIVE,
    POSITIVE,
    PROBABILITY,
    Range,
    at_least,
    check_switches,
)

ByGroup = float | Sequence[float]


def simulate(
    rng: np.random.Generator,
    *,
    n_cells: int = 100,
    n_genes: int = 10_000,
    group_shares: Sequence[float] = (1.0,),
    mean_shape: float = 0.6,
    mean_rate: float = 0.3,
    lib_loc: float = 11.0,
    lib_scale: float = 0.2,
    lib_norm: bool = False,
    out_prob: float = 0.05,
    out_loc: float = 4.0,
    out_scale: float = 0.5,
    de_prob: ByGroup = 0.1,
    de_down_prob: ByGroup = 0.5,
    de_loc: ByGroup = 0.1,
    de_scale: ByGroup = 0.4,
    n_batches: int = 1,
    batch_loc: float = 0.1,
    batch_scale: float = 0.1,
    bcv_common: float = 0.1,
    bcv_df: float = 60.0,
    dropout: bool = False,
    dropout_mid: float = 0.0,
    dropout_shape: float = -1.0,
) -> AnnData:
    """Groups have exactly their shares of the cells. A single group has no DE genes.

    `true_size_factor` multiplies an unchanged gene. `true_logfc` is the absolute change from the
    first group to the second, and `true_share_logfc` the change in the gene's share of a cell.
    """
    at_least(1).check(n_cells=n_cells, n_genes=n_genes, n_batches=n_batches)
    POSITIVE.check(mean_shape=mean_shape, mean_rate=mean_rate)
    NOT_NEGATIVE.check(lib_scale=lib_scale, out_scale=out_scale, batch_scale=batch_scale)
    NOT_NEGATIVE.check(bcv_common=bcv_common)
    FINITE.check(out_loc=out_loc, batch_loc=batch_loc)
    FINITE.check(dropout_mid=dropout_mid, dropout_shape=dropout_shape)
    PROBABILITY.check(out_prob=out_prob)
    check_switches(lib_norm=lib_norm, dropout=dropout)
    (POSITIVE if lib_norm else FINITE).check(lib_loc=lib_loc)
    if bcv_df != inf:
        POSITIVE.check(bcv_df=bcv_df)
    groups = assign_groups(rng, n_cells, group_shares)
    n_groups = len(group_shares)
    de = [
        _by_group("de_prob", de_prob, PROBABILITY, n_groups),
        _by_group("de_down_prob", de_down_prob, PROBABILITY, n_groups),
        _by_group("de_loc", de_loc, FINITE, n_groups),
        _by_group("de_scale", de_scale, NOT_NEGATIVE, n_groups),
    ]

    libraries = _libraries(rng, n_cells, lib_loc, lib_scale, lib_norm)
    means = rng.gamma(mean_shape, 1 / mean_rate, n_genes)
    outliers = _factors(rng, n_genes, out_prob, 0, out_loc, out_scale)
    means = np.where(outliers == 1, means, np.median(means) * outliers)
    by_group, by_batch = np.ones((n_groups, n_genes)), np.ones((n_batches, n_genes))
    if n_groups > 1:
        by_group = np.array([_factors(rng, n_genes, *own) for own in zip(*de, strict=True)])
    if n_batches > 1:
        by_batch = np.array(
            [_factors(rng, n_genes, 1, 0.5, batch_loc, batch_scale) for _ in range(n_batches)]
        )
    batches = np.arange(n_cells) * n_batches // n_cells
    totals = (by_group * means) @ by_batch.T
    size_factors = libraries / totals[groups, batches]
    inflation = np.sqrt(bcv_df / rng.chisquare(bcv_df, n_genes)) if bcv_df != inf else 1.0

    def blocks() -> Iterator[Ints]:
        for cells in spans(n_cells, n_genes):
            expected = size_factors[cells, None] * means
            expected *= by_group[groups[cells]] * by_batch[batches[cells]]
            expected = np.maximum(expected, 1e-100)
            dispersion = ((bcv_common + expected**-0.5) * inflation) ** 2
            rates = rng.gamma(1 / dispersion, expected * dispersion)
            check_size(rates)
            counts = rng.poisson(rates)
            if dropout:
                lost = expit(dropout_shape * (np.log(np.maximum(rates, 1e-100)) - dropout_mid))
                counts[rng.random(counts.shape) < lost] = 0
            yield counts

    second = min(1, n_groups - 1)
    logfc = np.log(by_group[second] / by_group[0])
    obs = {"true_size_factor": size_factors, "true_library": libraries, "batch": batches + 1}
    var = {
        "true_mean": means,
        "is_de": (by_group != 1).any(axis=0),
        "true_logfc": logfc,
        "true_share_logfc": logfc - np.log(totals[second] / totals[0]).mean(),
    }
    return simulated_counts(blocks(), groups, obs, var)


def _by_group(name: str, given: ByGroup, allowed: Range, n_groups: int) -> Sequence[float]:
    values = given if isinstance(given, list | tuple) else [given] * n_groups
    allowed.check_each(**{name: values})
    if len(values) != n_groups:
        raise InputError(f"{name} needs one value, or one for each of the {n_groups} groups")
    return values  # type: ignore[return-value]


def _libraries(rng: np.random.Generator, n: int, loc: float, scale: float, normal: bool) -> Floats:
    if not normal:
        return rng.lognormal(loc, scale, n)
    sizes = rng.normal(loc, scale, n)
    return np.where(sizes > 0, sizes, sizes[sizes > 0].min(initial=loc) / 2)


def _factors(
    rng: np.random.Generator, n: int, prob: float, down_prob: float, loc: float, scale: float
) -> Floats:
    changed = rng.random(n) < prob
    signs = np.where(rng.random(n) < down_prob, -1, 1)
    return np.exp(changed * signs * np.abs(rng.normal(loc, scale, n)))
