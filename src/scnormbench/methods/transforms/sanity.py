"""Sanity: each gene's log share of a cell's transcripts, under a log-normal prior."""

import math

import numpy as np
from numba import njit
from scipy.special import digamma

from scnormbench.arrays import Floats
from scnormbench.matrix.counts import Counts


def log_fractions(counts: Counts, variances: Floats) -> Floats:
    """Posterior means, averaged over the ascending prior `variances` by their likelihood."""
    fractions = np.empty(counts.shape)
    log_depth = np.log(counts.depth)
    shares = counts.depth / counts.depth.sum()
    changes = np.empty((len(variances), counts.shape[0]))
    likelihoods = np.empty(len(variances))
    for genes, block in counts.values.gene_blocks():
        for gene, seen in enumerate(np.ascontiguousarray(block.T), genes.start):
            total = seen.sum() + 1
            _scan_variances(seen, total, log_depth, shares.copy(), variances, changes, likelihoods)
            weights = np.exp(likelihoods - likelihoods.max())
            fractions[:, gene] = digamma(total) + weights @ changes / weights.sum()
    return fractions


@njit(cache=True, error_model="numpy")
def _scan_variances(
    seen: Floats,
    total: float,
    log_depth: Floats,
    shares: Floats,
    variances: Floats,
    changes: Floats,
    likelihoods: Floats,
) -> None:
    """For each variance v, fill in the log-likelihood and `δ - q` at the posterior's peak.

    There, cell c has the share `f = depth · exp(δ - q)` of the gene's `total`, with
    `δ = v · (seen - total · f)` and `Σ f = 1`. Newton's method solves for all f and q together,
    from the last variance's `shares`, which spares a Lambert W for each cell and step.
    """
    q = 0.0
    for i in range(len(variances)):
        v, change = variances[i], changes[i]
        scale = total * v
        for _ in range(500):
            surplus, give = -1.0, 0.0
            for c in range(len(seen)):
                change[c] = math.log(shares[c]) - log_depth[c]
                gap = v * seen[c] - scale * shares[c] - q - change[c]
                stiff = shares[c] / (1 + scale * shares[c])
                surplus += shares[c] + stiff * gap
                give += stiff
            q += surplus / give
            largest = 0.0
            for c in range(len(seen)):
                step = (v * seen[c] - scale * shares[c] - q - change[c]) / (1 + scale * shares[c])
                change[c] += step
                shares[c] *= 1 + step if step > -0.5 else 0.25 / -step
                largest = max(largest, abs(step))
            if largest < 1e-4:
                break
        fit, give, curvature = 0.0, 0.0, 0.0
        for c in range(len(seen)):
            delta = change[c] + q
            fit += seen[c] * delta - delta**2 / (2 * v)
            give += shares[c] / (1 + scale * shares[c])
            curvature += math.log(1 + scale * shares[c])
        likelihoods[i] = fit - total * q - (math.log(give) + curvature) / 2
