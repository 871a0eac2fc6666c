"""Replacing scran's non-positive estimates, as scuttle's `cleanSizeFactors` does."""

import numpy as np

from scnormbench.arrays import Floats, Ints
from scnormbench.errors import NotApplicable

REFITS = 3
WIDTH_IN_MEDIANS = 3


def repaired(factors: Floats, detected: Ints) -> Floats:
    """Read bad factors off the curve `detected = α·s / (1 + β·s)` through the good ones."""
    good = factors > 0
    if good.all():
        return factors
    if good.sum() < 3:
        raise NotApplicable("scran found a positive factor for under three cells of a cluster")
    replacements = np.zeros(len(factors))
    if curve := _saturation_curve(factors[good], detected[good]):
        alpha, beta = curve
        headroom = alpha - beta * detected
        replacements[:] = factors.max()
        np.divide(detected, headroom, out=replacements, where=headroom > 0)
    replacements[replacements == 0] = factors[good].min()
    return np.where(good, factors, replacements)


def _saturation_curve(factors: Floats, detected: Ints) -> tuple[float, float] | None:
    """Robust least squares on the log scale; None where there is no saturation to start from."""
    from scipy.optimize import least_squares

    small = factors < np.median(factors)
    if not (small.any() and detected.all()):
        return None
    slope = factors[small] @ detected[small] / (factors[small] @ factors[small])
    bends = slope / detected - 1 / factors
    if not (bends > 0).any():
        return None
    logs = np.log([slope, bends[np.argmax(detected * (bends > 0))]])
    log_factors, log_ratios = np.log(factors), np.log(detected / factors)

    def residuals(logs: Floats, root_weights: Floats | float) -> Floats:
        return root_weights * (log_ratios - logs[0] + np.logaddexp(0, logs[1] + log_factors))

    weights = np.ones(len(factors))
    for _ in range(1 + REFITS):
        logs = least_squares(residuals, logs, args=(np.sqrt(weights),), method="lm", ftol=1e-12).x
        sizes = np.abs(residuals(logs, 1))
        width = max(1e-8, WIDTH_IN_MEDIANS * np.median(sizes))
        weights = (1 - np.minimum(sizes / width, 1) ** 3) ** 3
    with np.errstate(over="ignore"):
        alpha, beta = np.exp(logs)
    return (alpha, beta) if np.isfinite([alpha, beta]).all() else None
