"""Quantile regression by a primal-dual interior-point method with Mehrotra's corrector."""

import numpy as np
from numba import njit, prange

from scnormbench.arrays import Floats, Ints

MAX_ITERATIONS = 100
# The duality gap at which to stop, for each unit of weight.
TOLERANCE = 1e-11
STEP_BACK = 0.9995


@njit(cache=True, parallel=True)
def median_slopes(x: Floats, y: Floats, bounds: Ints) -> Floats:
    """The slope of the median regression line of each run `bounds[i]:bounds[i + 1]`."""
    slopes = np.empty(len(bounds) - 1)
    for run in prange(len(slopes)):
        slopes[run] = _median_slope(
            x[bounds[run] : bounds[run + 1]], y[bounds[run] : bounds[run + 1]]
        )
    return slopes


@njit(cache=True, parallel=True)
def quantile_fits(design: Floats, rows: Ints, y: Floats, weights: Floats, levels: Floats) -> Floats:
    """Levels × coefficients. Observation i has the predictors `design[rows[i]]`, 1 first."""
    coefficients = np.empty((len(levels), design.shape[1]))
    for level in prange(len(levels)):
        fit = _fit(design, rows, y, weights, levels[level])
        for column in range(len(fit)):
            coefficients[level, column] = fit[column]
    return coefficients


@njit(cache=True)
def _median_slope(x: Floats, y: Floats) -> float:
    design = np.ones((len(x), 2))
    for i in range(len(x)):
        design[i, 1] = x[i] - x[0]
    return _fit(design, np.arange(len(x)), y, np.ones(len(x)), 0.5)[1]


@njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract", "nnan", "nsz"})
def _fit(design: Floats, rows: Ints, y: Floats, weights: Floats, level: float) -> Floats:
    """A residual is `over - under`, and a weight is split into the dual variables `a + b`.

    At the optimum `a * under` and `b * over` are both zero; their sum is the duality gap.
    """
    n = len(y)
    work = np.zeros((9, n))
    a, b, over, under = work[0], work[1], work[2], work[3]
    d_a, d_over, d_under, scales, targets = work[4], work[5], work[6], work[7], work[8]
    coefficients = np.zeros(design.shape[1])
    coefficients[0] = y.sum() / n
    for i in range(n):
        a[i], b[i] = (1 - level) * weights[i], level * weights[i]
        over[i] = max(y[i] - coefficients[0], 0) + 0.3 / weights[i]
        under[i] = max(coefficients[0] - y[i], 0) + 0.3 / weights[i]
    total_weight = weights.sum()

    for _ in range(MAX_ITERATIONS):
        gap = 0.0
        for i in range(n):
            gap += a[i] * under[i] + b[i] * over[i]
            scales[i] = a[i] * b[i] / (over[i] * a[i] + under[i] * b[i])
            d_a[i] = d_over[i] = d_under[i] = 0
        if gap < TOLERANCE * total_weight:
            break
        centre = 0.0
        for is_corrector in (False, True):
            for i in range(n):
                d_under[i] = (centre - d_a[i] * d_under[i]) / a[i] - under[i]
                d_over[i] = (centre + d_a[i] * d_over[i]) / b[i] - over[i]
                targets[i] = d_under[i] - d_over[i]
            step = _weighted_least_squares(design, rows, targets, scales, d_a)
            dual_excess = primal_excess = STEP_BACK
            for i in range(n):
                d_under[i] -= under[i] * d_a[i] / a[i]
                d_over[i] += over[i] * d_a[i] / b[i]
                dual_excess = max(dual_excess, -d_a[i] / a[i], d_a[i] / b[i])
                primal_excess = max(primal_excess, -d_under[i] / under[i], -d_over[i] / over[i])
            dual, primal = STEP_BACK / dual_excess, STEP_BACK / primal_excess
            if not is_corrector:
                reached = 0.0
                for i in range(n):
                    reached += (a[i] + dual * d_a[i]) * (under[i] + primal * d_under[i])
                    reached += (b[i] - dual * d_a[i]) * (over[i] + primal * d_over[i])
                centre = (reached / gap) ** 3 * gap / (2 * n)
        for i in range(n):
            a[i] += dual * d_a[i]
            b[i] -= dual * d_a[i]
            over[i] += primal * d_over[i]
            under[i] += primal * d_under[i]
        for column in range(len(step)):
            coefficients[column] += primal * step[column]
    return coefficients


@njit(cache=True, error_model="numpy")
def _weighted_least_squares(
    design: Floats, rows: Ints, y: Floats, weights: Floats, weighted_residuals: Floats
) -> Floats:
    """Coefficients, with 0 for a column that the others determine. Fills `weighted_residuals`."""
    n_rows, width = design.shape
    by_row = np.zeros((3, n_rows))
    for i in range(len(y)):
        by_row[0, rows[i]] += weights[i]
        by_row[1, rows[i]] += weights[i] * y[i]
    system = np.zeros((width, width + 1))
    for row in range(n_rows):
        for j in range(width):
            system[j, width] += design[row, j] * by_row[1, row]
            for k in range(j, width):
                system[j, k] += design[row, j] * design[row, k] * by_row[0, row]
    floor = 1e-15 * system[0, 0]
    for j in range(width):
        if system[j, j] <= floor:
            system[j, j] = np.inf
        for k in range(j + 1, width):
            for column in range(k, width + 1):
                system[k, column] -= system[j, k] / system[j, j] * system[j, column]
    coefficients = np.zeros(width)
    for j in range(width - 1, -1, -1):
        for k in range(j + 1, width):
            system[j, width] -= system[j, k] * coefficients[k]
        coefficients[j] = system[j, width] / system[j, j]
    for row in range(n_rows):
        for j in range(width):
            by_row[2, row] += design[row, j] * coefficients[j]
    for i in range(len(y)):
        weighted_residuals[i] = weights[i] * (y[i] - by_row[2, rows[i]])
    return coefficients
