"""The kernel smoother of scKWARN and the PLS method, in time linear in the non-zeros.

Inside its cutoff the Gaussian kernel is a short sum of cosines. A cosine of a difference splits
into a term for each of the two cells, so one running sum over a sliding window serves every cell.
"""

import math

import numpy as np
from numba import njit, prange
from scipy import sparse

from scnormbench.arrays import Floats, Ints
from scnormbench.methods.size_factors.bandwidths import BandwidthRule
from scnormbench.methods.size_factors.rows import with_values

# These reproduce the kernel within 1e-9 for cutoffs up to 2.
HARMONICS = 8
FREQUENCY = 0.65


def smoothed_deviations(
    logs: sparse.csr_matrix, scores: Floats, rule: BandwidthRule, cutoff: float
) -> Floats:
    """At each stored value, its gene's mean in cells of like score, less its mean in all cells.

    Only stored values count, and each gene needs two. `cutoff` is in bandwidths, at most 2. The
    result is in the order of `logs.data`.
    """
    order = np.argsort(scores, kind="stable")
    by_gene = logs[order].tocsc()
    bounds = by_gene.indptr.astype(np.int64)
    positions = scores[order][by_gene.indices]
    smoothed = np.empty(by_gene.nnz)
    bandwidths = rule(positions, bounds)
    _smooth(positions, by_gene.data, bounds, bandwidths, cutoff, _amplitudes(cutoff), smoothed)
    return with_values(by_gene, smoothed).tocsr()[np.argsort(order)].data


def standardized_columns(table: Floats) -> Floats:
    """The columns that vary and have no NaN, at mean 0 and variance 1."""
    varying = table[:, np.ptp(table, axis=0) > 1e-12]
    if varying.size == 0:
        return varying
    return (varying - varying.mean(axis=0)) / varying.std(axis=0, ddof=1)


def scores_along(table: Floats, direction: Floats) -> Floats:
    """Equal rows get bit-equal scores, which a matrix product does not promise."""
    return (table * direction * np.copysign(1, direction.sum())).sum(axis=1)


def first_component(table: Floats) -> Floats:
    return scores_along(table, np.linalg.eigh(table.T @ table)[1][:, -1])


def _amplitudes(cutoff: float) -> Floats:
    distances = cutoff * np.cos(np.linspace(0, np.pi / 2, 64))
    waves = np.cos(FREQUENCY * np.outer(distances, np.arange(HARMONICS)))
    return np.repeat(np.linalg.lstsq(waves, np.exp(-0.5 * distances**2))[0], 2)


@njit(cache=True, parallel=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _smooth(
    positions: Floats,
    values: Floats,
    bounds: Ints,
    bandwidths: Floats,
    cutoff: float,
    amplitudes: Floats,
    smoothed: Floats,
) -> None:
    terms = len(amplitudes)
    for gene in prange(len(bandwidths)):
        start, stop = bounds[gene], bounds[gene + 1]
        size, reach = stop - start, cutoff * bandwidths[gene]
        x, y = positions[start:stop], values[start:stop]

        # Row k + 1 of `running` sums the waves of cells 0 to k, plain and then times their values.
        running = np.empty((size + 1, 2 * terms))
        for term in range(2 * terms):
            running[0, term] = 0
        phase, cosine, sine = 0.0, 1.0, 0.0
        for k in range(size):
            if k > 0 and x[k] > x[k - 1]:
                # No window spans a wider gap. Closing it keeps the phase small and so precise.
                phase += FREQUENCY * min(x[k] - x[k - 1], reach) / bandwidths[gene]
                cosine, sine = math.cos(phase), math.sin(phase)
            real, imaginary = 1.0, 0.0
            for term in range(0, 2 * HARMONICS, 2):
                running[k + 1, term] = running[k, term] + real
                running[k + 1, term + 1] = running[k, term + 1] + imaginary
                running[k + 1, terms + term] = running[k, terms + term] + real * y[k]
                running[k + 1, terms + term + 1] = running[k, terms + term + 1] + imaginary * y[k]
                real, imaginary = real * cosine - imaginary * sine, real * sine + imaginary * cosine

        mean = running[size, terms] / size
        low = high = 0
        for k in range(size):
            while x[k] - x[low] >= reach:
                low += 1
            while high < size and x[high] - x[k] < reach:
                high += 1
            weight = total = 0.0
            for term in range(2 * HARMONICS):
                own = amplitudes[term] * (running[k + 1, term] - running[k, term])
                weight += own * (running[high, term] - running[low, term])
                total += own * (running[high, terms + term] - running[low, terms + term])
            smoothed[start + k] = total / weight - mean
