"""scDoc's dropout calls: for each gene, a mixture of a Poisson and a negative binomial."""

import math

import numpy as np
from numba import njit
from scipy.special import expit

from scnormbench.arrays import Bools, Floats, Ints
from scnormbench.matrix.counts import Counts

LOW_COUNT = 2
MAX_ROUNDS = 300
TOLERANCE = 1e-4
# Beyond this size a negative binomial is a Poisson, and its likelihood too flat to follow.
MAX_LOG_SIZE = 10.0


def find_dropouts(counts: Counts) -> Bools:
    """Cells × genes: whether the Poisson part has the higher posterior."""
    depth = counts.depth / np.exp(np.log(counts.depth).mean())
    dropouts = np.ones(counts.shape, dtype=bool)
    for genes, block in counts.values.gene_blocks():
        for gene, seen in enumerate(np.ascontiguousarray(block.T), genes.start):
            # With only low counts, the mixture starts and stays all Poisson.
            if seen.max() > LOW_COUNT:
                dropouts[:, gene] = dropout_log_odds(seen, depth) > 0
    return dropouts


def dropout_log_odds(seen: Floats, depth: Floats) -> Floats:
    """EM from a split at `LOW_COUNT`. As in the original, the prior is fitted to hard labels."""
    distinct, codes = np.unique(seen, return_inverse=True)
    log_depth, labels = np.log(depth), seen <= LOW_COUNT
    prior = _logistic_fit(labels, log_depth) if labels.any() else np.zeros(len(seen))
    # The logs of the Poisson rate, of the negative binomial's mean and of its size.
    model = np.array(
        [math.log(max(float(seen[labels].mean()), 1e-4) if labels.any() else 0.01), 0, 1]
    )
    if (~labels).sum() > 1:
        model[1] = math.log(seen[~labels].mean())
        _fit_binomial(seen, np.ones(len(seen)), 1.0 * ~labels, distinct, codes, model)
        model[2] = max(model[2], 1)
    else:
        model[1] = math.log(seen[seen > 0].mean())
    ratios, binomial = np.empty(len(seen)), np.empty(len(seen))
    _log_likelihoods(seen, depth, log_depth, distinct, codes, model, ratios, binomial)
    before, normalizer = -np.inf, np.logaddexp(0, prior).sum()
    for _ in range(MAX_ROUNDS):
        odds = prior + ratios
        latest = odds > 0
        if latest.any() and (latest != labels).any():
            labels, prior = latest, _logistic_fit(latest, log_depth)
            normalizer = np.logaddexp(0, prior).sum()
        poisson = expit(odds)
        model[0] = math.log(max(poisson @ seen, 1e-300) / max(poisson @ depth, 1e-200))
        _fit_binomial(seen, depth, 1 - poisson, distinct, codes, model)
        _log_likelihoods(seen, depth, log_depth, distinct, codes, model, ratios, binomial)
        likelihood = (binomial + np.logaddexp(0, prior + ratios)).sum() - normalizer
        if abs(likelihood - before) < TOLERANCE:
            break
        before = likelihood
    return prior + ratios


def _logistic_fit(labels: Bools, x: Floats) -> Floats:
    """Fitted log odds. Where the labels separate, 25 Newton steps stop short of infinity."""
    odds = np.zeros(len(x))
    for _ in range(25):
        chance = expit(odds)
        weight, error = np.maximum(chance * (1 - chance), 1e-16), labels - chance
        centred = x - weight @ x / weight.sum()
        turn = error @ centred / (weight @ centred**2) if np.ptp(x) > 1e-9 else 0
        step = error.sum() / weight.sum() + turn * centred
        odds += step
        if np.abs(step).max() < 1e-4:
            break
    return odds.clip(-36, 36)


@njit(cache=True, error_model="numpy")
def _log_likelihoods(
    seen: Floats,
    depth: Floats,
    log_depth: Floats,
    distinct: Floats,
    codes: Ints,
    model: Floats,
    ratios: Floats,
    binomial: Floats,
) -> None:
    """By cell: the negative binomial's, less `ln(count!)`, and the Poisson's excess over it."""
    rate, mean, size = math.exp(model[0]), math.exp(model[1]), math.exp(model[2])
    rises = np.empty(len(distinct))
    for k in range(len(distinct)):
        rises[k] = math.lgamma(size + distinct[k]) - math.lgamma(size)
    for c in range(len(seen)):
        binomial[c] = rises[codes[c]] + seen[c] * (model[1] + log_depth[c] - model[2])
        binomial[c] -= (size + seen[c]) * math.log1p(mean * depth[c] / size)
        ratios[c] = seen[c] * (model[0] + log_depth[c]) - rate * depth[c] - binomial[c]


@njit(cache=True, error_model="numpy")
def _fit_binomial(
    seen: Floats, depth: Floats, weights: Floats, distinct: Floats, codes: Ints, model: Floats
) -> None:
    """Newton steps in the log mean and log size, which are nearly independent of each other."""
    tallies = np.zeros(len(distinct))
    for c in range(len(seen)):
        tallies[codes[c]] += weights[c]
    for _ in range(30):
        mean, size = math.exp(model[1]), math.exp(model[2])
        mean_slope, mean_bend, slope, bend = 0.0, 1e-12, 0.0, 0.0
        for c in range(len(seen)):
            ratio = mean * depth[c] / size
            share, total = ratio / (1 + ratio), weights[c] * (size + seen[c])
            pull = weights[c] * seen[c] - total * share
            spread = weights[c] * size * math.log1p(ratio)
            mean_slope += pull
            mean_bend += total * share * (1 - share)
            slope -= pull + spread
            bend += total * share * (1 - share) + spread - 2 * weights[c] * size * share
        # Compiled code has no digamma, so ln Γ is differentiated numerically.
        below, above = size * math.exp(-0.01), size * math.exp(0.01)
        for k in range(len(distinct)):
            low = math.lgamma(below + distinct[k]) - math.lgamma(below)
            middle = math.lgamma(size + distinct[k]) - math.lgamma(size)
            high = math.lgamma(above + distinct[k]) - math.lgamma(above)
            slope += tallies[k] * (high - low) / 0.02
            bend -= tallies[k] * (high - 2 * middle + low) / 1e-4
        mean_step = mean_slope / max(mean_bend, abs(mean_slope))
        step = min(slope / max(bend, abs(slope), 1e-6), MAX_LOG_SIZE - model[2])
        model[1] += mean_step
        model[2] = max(model[2] + step, -MAX_LOG_SIZE)
        if abs(mean_step) < 1e-2 and abs(step) < 1e-2:
            break
