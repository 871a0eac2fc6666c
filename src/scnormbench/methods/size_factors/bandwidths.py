"""Kernel bandwidths of many samples at once.

The samples are the ascending runs `values[bounds[i]:bounds[i + 1]]`, each of two or more values.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numba import njit

from scnormbench.arrays import Floats, Ints
from scnormbench.matrix.values import spans
from scnormbench.methods.size_factors.rows import sorted_quantile

BandwidthRule = Callable[[Floats, Ints], Floats]

PLUG_IN_GRID = 401
SHEATHER_JONES_BINS = 1000


def rule_of_thumb(values: Floats, bounds: Ints) -> Floats:
    """R's `bw.nrd0`."""
    return _rule_of_thumb(values, bounds, *_spreads(values, bounds))


def direct_plug_in(values: Floats, bounds: Ints) -> Floats:
    """KernSmooth's `dpik`, or the rule of thumb where that has no answer."""
    deviations, quartile_ranges = _spreads(values, bounds)
    bandwidths = _rule_of_thumb(values, bounds, deviations, quartile_ranges)
    scales = np.minimum(deviations, quartile_ranges / 1.349)
    spread_out = np.flatnonzero(scales > 0)
    lags = np.arange(PLUG_IN_GRID)
    for span in spans(len(spread_out), 16 * PLUG_IN_GRID):
        samples = spread_out[span]
        starts, stops = bounds[samples], bounds[samples + 1]
        sizes = stops - starts
        steps = (values[stops - 1] - values[starts]) / scales[samples] / (PLUG_IN_GRID - 1)
        weights = np.zeros((len(samples), PLUG_IN_GRID))
        _bin_linearly(values, starts, stops, weights)
        pairs = _pairs_by_lag(weights / weights.sum(axis=1, keepdims=True))
        distances = lags * steps[:, None]
        with np.errstate(invalid="ignore"):
            pilots = (2**5.5 / (7 * sizes)) ** (1 / 9)
            sixth = _functional(6, pairs, distances, pilots[:, None], reach=10)
            pilots = (-3 * np.sqrt(2 / np.pi) / (sizes * sixth)) ** (1 / 7)
            fourth = _functional(4, pairs, distances, pilots[:, None], reach=8)
            found = scales[samples] * (4 * np.pi) ** -0.1 * (sizes * fourth) ** -0.2
        bandwidths[samples] = np.where(np.isfinite(found), found, bandwidths[samples])
    return bandwidths


def sheather_jones(values: Floats, bounds: Ints) -> Floats:
    """R's `bw.SJ`, or the rule of thumb where that has no answer."""
    deviations, quartile_ranges = _spreads(values, bounds)
    bandwidths = _rule_of_thumb(values, bounds, deviations, quartile_ranges)
    scales = np.minimum(deviations, quartile_ranges / 1.349)
    for i in np.flatnonzero(scales > 0):
        found = _solve_sheather_jones(values[bounds[i] : bounds[i + 1]], scales[i])
        bandwidths[i] = found or bandwidths[i]
    return bandwidths


def _solve_sheather_jones(sample: Floats, scale: float) -> float | None:
    from scipy.optimize import brentq

    size = len(sample)
    step = 1.01 * (sample[-1] - sample[0]) / SHEATHER_JONES_BINS
    bins = np.trunc(sample / step)
    pairs = np.rint(_pairs_by_lag(np.bincount((bins - bins[0]).astype(np.int64))))
    lags = np.flatnonzero(pairs)
    pairs, distances = pairs[lags] / (size * (size - 1)), lags * step

    def functional(order: int, bandwidth: float) -> float:
        return float(_functional(order, pairs, distances, np.array([bandwidth]), np.sqrt(1000)))

    sixth = -functional(6, 1.23 * scale * size ** (-1 / 9))
    fourth = functional(4, 1.24 * scale * size ** (-1 / 7))
    if not (sixth > 0 and fourth > 0):
        return None
    pilot_scale = 1.357 * (fourth / sixth) ** (1 / 7)

    @cache
    def excess(bandwidth: float) -> float:
        curvature = functional(4, pilot_scale * bandwidth ** (5 / 7))
        return (2 * np.sqrt(np.pi) * size * curvature) ** -0.2 - bandwidth

    high = 1.144 * scale * size**-0.2
    low = high / 10
    for attempt in range(100):
        if excess(low) * excess(high) <= 0:
            # R's own loose tolerance.
            return brentq(excess, low, high, xtol=low / 10)
        low, high = (low / 1.2, high) if attempt % 2 else (low, high * 1.2)
    return None


def _functional(
    order: int, pairs: Floats, distances: Floats, bandwidths: Floats, reach: float
) -> Floats:
    """The mean 4th or 6th derivative of the Gaussian kernel over pairs, along the last axis."""
    squares = np.minimum(distances / bandwidths, reach + 1) ** 2
    if order == 4:
        hermite = (squares - 6) * squares + 3
    else:
        hermite = ((squares - 15) * squares + 45) * squares - 15
    terms = pairs * hermite * np.exp(-0.5 * squares) * (squares <= reach**2)
    return terms.sum(axis=-1) / (np.sqrt(2 * np.pi) * bandwidths[..., 0] ** (order + 1))


def _pairs_by_lag(weights: Floats | Ints) -> Floats:
    """The weight of ordered pairs of grid points at each distance, along the last axis."""
    length = weights.shape[-1]
    padded = 2 << (length - 1).bit_length()
    spectrum = np.fft.rfft(weights, padded)
    pairs = np.fft.irfft(spectrum.real**2 + spectrum.imag**2, padded)[..., :length]
    pairs[..., 1:] *= 2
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


@njit(cache=True, error_model="numpy")
def _bin_linearly(values: Floats, starts: Ints, stops: Ints, weights: Floats) -> None:
    """Split each value between its two grid points. As in KernSmooth, the largest is left out."""
    last = weights.shape[1] - 1
    for sample in range(len(starts)):
        low, high = values[starts[sample]], values[stops[sample] - 1]
        for i in range(starts[sample], stops[sample]):
            position = (values[i] - low) / (high - low) * last
            point = int(position)
            if point < last:
                weights[sample, point] += 1 - (position - point)
                weights[sample, point + 1] += position - point
