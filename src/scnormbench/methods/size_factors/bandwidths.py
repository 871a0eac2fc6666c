"""Kernel bandwidths of many samples at once.

The samples are the ascending runs `values[bounds[i]:bounds[i + 1]]`, each of two or more values.
"""

import math
from collections.abc import Callable

import numpy as np
from numba import njit

from scnormbench.arrays import Floats, Ints
from scnormbench.methods.size_factors.rows import sorted_quantile
from scnormbench.methods.size_factors.threads import in_threads

BandwidthRule = Callable[[Floats, Ints], Floats]

PLUG_IN_GRID = 401
SHEATHER_JONES_BINS = 1000
SHEATHER_JONES_REACH = math.sqrt(1000)


def rule_of_thumb(values: Floats, bounds: Ints) -> Floats:
    """R's `bw.nrd0`."""
    return _rule_of_thumb(values, bounds, *_spreads(values, bounds))


def direct_plug_in(values: Floats, bounds: Ints) -> Floats:
    """KernSmooth's `dpik`, or the rule of thumb where that has no answer."""
    deviations, quartile_ranges = _spreads(values, bounds)
    bandwidths = _rule_of_thumb(values, bounds, deviations, quartile_ranges)
    scales = np.minimum(deviations, quartile_ranges / 1.349)
    in_threads(_plug_in, len(scales), values, bounds, scales, bandwidths)
    return bandwidths


def sheather_jones(values: Floats, bounds: Ints) -> Floats:
    """R's `bw.SJ`, or the rule of thumb where that has no answer."""
    deviations, quartile_ranges = _spreads(values, bounds)
    bandwidths = _rule_of_thumb(values, bounds, deviations, quartile_ranges)
    scales = np.minimum(deviations, quartile_ranges / 1.349)
    for i in np.flatnonzero(scales > 0):
        found = _solve_sheather_jones(values[bounds[i] : bounds[i + 1]], float(scales[i]))
        bandwidths[i] = found or bandwidths[i]
    return bandwidths


def _solve_sheather_jones(sample: Floats, scale: float) -> float | None:
    from scipy.optimize import brentq

    size = len(sample)
    step = 1.01 * (sample[-1] - sample[0]) / SHEATHER_JONES_BINS
    bins = np.trunc(sample / step)
    pairs = _pairs_by_lag(np.bincount((bins - bins[0]).astype(np.int64)).astype(np.float64))
    pairs /= size * (size - 1)

    def functional(order: int, bandwidth: float) -> float:
        return _functional(order, pairs, step, bandwidth, SHEATHER_JONES_REACH)

    sixth = -functional(6, 1.23 * scale * size ** (-1 / 9))
    fourth = functional(4, 1.24 * scale * size ** (-1 / 7))
    if not (sixth > 0 and fourth > 0):
        return None
    pilot_scale = 1.357 * (fourth / sixth) ** (1 / 7)

    def excess(bandwidth: float) -> float:
        curvature = functional(4, pilot_scale * bandwidth ** (5 / 7))
        optimal = (2 * math.sqrt(math.pi) * size * curvature) ** -0.2 if curvature > 0 else math.nan
        return optimal - bandwidth

    high = 1.144 * scale * size**-0.2
    low = high / 10
    for attempt in range(100):
        if excess(low) * excess(high) <= 0:
            # R's own loose tolerance.
            return brentq(excess, low, high, xtol=low / 10)
        low, high = (low / 1.2, high) if attempt % 2 else (low, high * 1.2)
    return None


@njit(cache=True, nogil=True, error_model="numpy")
def _functional(order: int, pairs: Floats, step: float, bandwidth: float, reach: float) -> float:
    """The 4th or 6th derivative of the Gaussian kernel, summed over pairs `step · lag` apart."""
    unit = (step / bandwidth) ** 2
    # On a regular grid, each value of the Gaussian follows from the last by two products.
    gaussian, fall, steepening, total = 1.0, math.exp(-unit / 2), math.exp(-unit), 0.0
    for lag in range(len(pairs)):
        square = unit * lag * lag
        if square > reach * reach:
            break
        if order == 4:
            total += pairs[lag] * gaussian * ((square - 6) * square + 3)
        else:
            total += pairs[lag] * gaussian * (((square - 15) * square + 45) * square - 15)
        gaussian, fall = gaussian * fall, fall * steepening
    return total / (math.sqrt(2 * math.pi) * bandwidth ** (order + 1.0))


@njit(cache=True, nogil=True)
def _pairs_by_lag(weights: Floats) -> Floats:
    """The weight of ordered pairs of grid points at each distance."""
    pairs = np.zeros(len(weights))
    for point in range(len(weights)):
        if weights[point]:
            later, both_ways = weights[point:], 2 * weights[point]
            for lag in range(len(later)):
                pairs[lag] += both_ways * later[lag]
    pairs[0] /= 2
    return pairs


def _spreads(values: Floats, bounds: Ints) -> tuple[Floats, Floats]:
    """Standard deviations and interquartile ranges, both exactly 0 for a constant sample."""
    sizes, starts = np.diff(bounds), bounds[:-1]
    shifted = values - np.repeat(values[starts + sizes // 2], sizes)
    sums = np.add.reduceat(shifted, starts)
    squares = np.add.reduceat(np.square(shifted, out=shifted), starts) - sums**2 / sizes
    ranges = sorted_quantile(values, bounds, 0.75) - sorted_quantile(values, bounds, 0.25)
    return np.sqrt(squares / (sizes - 1)), ranges


def _rule_of_thumb(values: Floats, bounds: Ints, deviations: Floats, ranges: Floats) -> Floats:
    scales = np.minimum(deviations, ranges / 1.34)
    for fallback in (deviations, np.abs(values[bounds[:-1]]), 1):
        scales = np.where(scales > 0, scales, fallback)
    return 0.9 * scales * np.diff(bounds) ** -0.2


@njit(cache=True, nogil=True, error_model="numpy")
def _plug_in(
    first: int, last: int, values: Floats, bounds: Ints, scales: Floats, bandwidths: Floats
) -> None:
    """Overwrite the bandwidths of the samples for which the rule has an answer."""
    intervals = PLUG_IN_GRID - 1
    for sample in range(first, last):
        if not scales[sample] > 0:
            continue
        x = values[bounds[sample] : bounds[sample + 1]]
        size, low, width = len(x), x[0], x[-1] - x[0]
        # Each value is split between two grid points. As in KernSmooth, the largest is left out.
        weights, binned = np.zeros(PLUG_IN_GRID), 0
        for value in x:
            position = (value - low) / width * intervals
            point = int(position)
            if point < intervals:
                weights[point] += 1 - (position - point)
                weights[point + 1] += position - point
                binned += 1
        pairs, step = _pairs_by_lag(weights), width / scales[sample] / intervals
        pilot = (2**5.5 / (7 * size)) ** (1 / 9)
        sixth = _functional(np.int64(6), pairs, step, pilot, 10.0) / binned**2
        pilot = (-3 * math.sqrt(2 / math.pi) / (size * sixth)) ** (1 / 7)
        fourth = _functional(np.int64(4), pairs, step, pilot, 8.0) / binned**2
        found = scales[sample] * (4 * math.pi) ** -0.1 * (size * fourth) ** -0.2
        if math.isfinite(found):
            bandwidths[sample] = found
