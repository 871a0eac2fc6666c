"""SymSim's model of UMI counts (Zhang, Xu and Yosef 2019): bursts, capture, PCR and sequencing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from anndata import AnnData
from scipy.special import ndtr, ndtri

from scnormbench.arrays import Floats, Ints
from scnormbench.matrix.values import spans
from scnormbench.simulation.output import assign_groups, check_size, simulated_counts
from scnormbench.simulation.parameters import (
    NOT_NEGATIVE,
    POSITIVE,
    PROBABILITY,
    SHARE,
    Range,
    at_least,
)
from scnormbench.simulation.symsim_kinetics import QUANTILES

FACTORS = 10
EFFECT_SHARE = 0.3
LEAST_CAPTURE, LEAST_READS = 0.0005, 200
LENGTH_BINS = 20
LONG_GENES = 0.49


@dataclass(frozen=True)
class Rate:
    """One kinetic rate: cell factors times gene effects, mapped by rank to SymSim's quantiles."""

    factors: Floats
    effects: Floats
    knots: Floats
    log_rates: Floats
    tied_log_rate: float

    @classmethod
    def of(cls, factors: Floats, effects: Floats, log_rates: Floats) -> "Rate":
        # Cells are in random order, so the first block of them stands for all.
        scores = factors[next(spans(len(factors), effects.shape[1]))] @ effects
        tied_rank = np.mean(scores < 0) + np.mean(scores == 0) / 2
        tied = float(np.interp(tied_rank, QUANTILES[:, 0], log_rates))
        return cls(factors, effects, np.quantile(scores, QUANTILES[:, 0]), log_rates, tied)

    def at(self, cells: slice) -> Floats:
        scores = self.factors[cells] @ self.effects
        logs = np.where(scores, np.interp(scores, self.knots, self.log_rates), self.tied_log_rate)
        return np.exp(np.log(10) * logs)


def simulate(
    rng: np.random.Generator,
    *,
    n_cells: int = 100,
    n_genes: int = 2000,
    group_shares: Sequence[float] = (1.0,),
    de_factors: int = 9,
    sigma: float = 0.4,
    scale_s: float = 1.0,
    high_share: float = 0.015,
    high_log2: float = 5.0,
    capture_mean: float = 0.1,
    capture_sd: float = 0.002,
    reads_mean: float = 50_000,
    reads_sd: float = 3000,
    pcr_cycles: int = 16,
) -> AnnData:
    """`true_size_factor` is the capture rate, and `true_molecules` the cell's total before capture.

    `true_logfc` is the log ratio of the second group's mean expression to the first's.
    """
    at_least(1).check(n_cells=n_cells, n_genes=n_genes)
    Range(f"a whole number from 0 to {FACTORS}", 0, FACTORS, whole=True).check(
        de_factors=de_factors
    )
    Range("a whole number from 1 to 40", 1, 40, whole=True).check(pcr_cycles=pcr_cycles)
    Range("a number from 1 to 10", 1, 10).check(high_log2=high_log2)
    POSITIVE.check(scale_s=scale_s, reads_mean=reads_mean)
    NOT_NEGATIVE.check(sigma=sigma, capture_sd=capture_sd, reads_sd=reads_sd)
    PROBABILITY.check(high_share=high_share)
    SHARE.check(capture_mean=capture_mean)

    # Genes and populations come first, so that a seed gives the same ones for any number of cells.
    shape = 3, FACTORS, n_genes
    effects = rng.normal(size=shape) * (rng.random(shape) < EFFECT_SHARE)
    high = rng.choice(n_genes, ceil(high_share * n_genes), replace=False)
    lengths = rng.permutation(n_genes) / n_genes
    efficiency = 0.8 + 0.02 * (9.5 - np.floor(lengths * LENGTH_BINS))
    efficiency += rng.normal(0, 0.01, n_genes).clip(-0.01, 0.01)
    POSITIVE.check_each(group_shares=group_shares)
    n_groups = len(group_shares)
    centres = rng.normal(0, 1, (n_groups, de_factors)) * (n_groups > 1)

    groups = assign_groups(rng, n_cells, group_shares)
    factors = rng.normal(1, sigma, (3, n_cells, FACTORS))
    factors[2, :, :de_factors] += centres[groups]
    on, off, synthesis = map(Rate.of, factors, effects, QUANTILES.T[1:])
    totals = sum(synthesis.at(cells)[:, high].sum(axis=0) for cells in spans(n_cells, n_genes))
    boost = 2 ** (high_log2 - 1 + (np.argsort(np.argsort(totals)) + 1) / max(len(high), 1))
    capture = _truncated_normal(rng, capture_mean, capture_sd, LEAST_CAPTURE, 1, n_cells)
    reads = _truncated_normal(rng, reads_mean, reads_sd, LEAST_READS, np.inf, n_cells)
    library = Library(efficiency, np.where(lengths >= 1 - LONG_GENES, 0.7, 0.78), pcr_cycles)
    expression, molecules = np.zeros((n_groups, n_genes)), np.zeros(n_cells)

    def blocks() -> Iterator[Ints]:
        for cells in spans(n_cells, n_genes):
            k_on, k_off, rate = on.at(cells), off.at(cells), scale_s * synthesis.at(cells)
            active, mean_active = rng.beta(k_on, k_off), k_on / (k_on + k_off)
            active[:, high] = mean_active[:, high] = boost
            expression[:] += np.eye(n_groups)[groups[cells]].T @ (rate * mean_active)
            check_size((rate * active).sum(axis=1))
            true = rng.poisson(rate * active)
            molecules[cells] = true.sum(axis=1)
            captured = rng.binomial(true, capture[cells, None])
            yield library.sequence(rng, captured, reads[cells])

    data = simulated_counts(blocks(), groups, {"true_size_factor": capture}, {})
    expression /= np.bincount(groups)[:, None]
    data.obs["true_molecules"] = molecules
    data.var["true_mean"] = expression[0]
    data.var["true_logfc"] = np.log(expression[min(1, n_groups - 1)] / expression[0])
    data.var["is_de"] = effects[2, :de_factors].any(axis=0) & (n_groups > 1)
    return data


@dataclass(frozen=True)
class Library:
    """By gene, the efficiency of PCR and the share of copies that fragmentation leaves."""

    efficiency: Floats
    surviving: Floats
    cycles: int

    def sequence(self, rng: np.random.Generator, captured: Ints, reads: Floats) -> Ints:
        """The number of molecules that get a read, for cells × genes.

        Every cycle after the first multiplies a molecule by 1 + efficiency·U(0, 1). The product is
        drawn as a log-normal whose log has the same mean and variance.
        """
        top, log_top = 1 + self.efficiency, np.log1p(self.efficiency)
        mean = top * log_top / self.efficiency - 1
        square = top * log_top * (log_top - 2) / self.efficiency + 2
        centre = (self.cycles - 1) * mean + np.log(self.surviving)
        spread = np.sqrt((self.cycles - 1) * (square - mean**2))
        umis = np.zeros_like(captured)
        for cell, counts in enumerate(captured):
            genes = np.repeat(np.arange(len(counts)), counts)
            copies = 1 + (rng.random(len(genes)) < self.efficiency[genes])
            weights = copies * np.exp(rng.normal(centre[genes], spread[genes]))
            seen = rng.exponential(size=len(genes)) * weights.sum() < reads[cell] * weights
            umis[cell] = np.bincount(genes[seen], minlength=len(counts))
        return umis


def _truncated_normal(
    rng: np.random.Generator, mean: float, sd: float, low: float, high: float, size: int
) -> Floats:
    if sd == 0:
        return np.full(size, np.clip(mean, low, high))
    probabilities = rng.uniform(ndtr((low - mean) / sd), ndtr((high - mean) / sd), size)
    drawn = mean + sd * ndtri(probabilities)
    # A mean far below the range leaves no probability to draw from.
    return np.clip(np.where(np.isfinite(drawn), drawn, low), low, high)
