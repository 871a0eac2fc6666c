"""The tail of Σ aᵢeᵢ, where each eᵢ is drawn at random from a gene's own residuals."""

import numpy as np
from scipy.special import ndtr

from scnormbench.arrays import Floats

# Sorted values are merged into lumps that grow by this factor from each end towards the middle.
RESIDUAL_GROWTH = 1.5
MULTIPLIER_GROWTH = 8.0
# Nearer to 0 the formula divides one rounding error by another.
SMALLEST_Z = 1e-2


def lumps(rows: Floats, growth: float) -> tuple[Floats, Floats]:
    """A short summary of each row that keeps its extremes: lump means, and the lumps' sizes."""
    length = rows.shape[1]
    steps = np.arange(np.ceil(np.log(length / 2) / np.log(growth)))
    inward = (growth**steps).astype(np.intp)
    edges = np.unique([0, *inward, length // 2, *(length - inward), length])
    sizes = np.diff(edges).astype(np.float64)
    return np.add.reduceat(np.sort(rows, axis=1), edges[:-1], axis=1) / sizes, sizes


def two_sided_p(
    z: Floats, residuals: tuple[Floats, Floats], multipliers: tuple[Floats, Floats]
) -> Floats:
    """Twice the smaller tail at `z` standard deviations, from the `lumps` of e and of a.

    This is Barndorff-Nielsen's form of the saddlepoint approximation.
    """
    (values, weights), (factors, repeats) = residuals, multipliers
    weights = weights / weights.sum()
    values = values - (values @ weights)[:, None]
    spread = np.sqrt((values**2 @ weights) * (factors**2 @ repeats))
    p = 2 * ndtr(-np.abs(z))
    used = spread > 0
    # The lower tail is the upper one of the mirrored sum, so that every root is positive.
    scales = np.where(z[used] < 0, -1, 1) / spread[used]
    terms = (factors[used] * scales[:, None])[:, :, None] * values[used, None, :]
    target = np.maximum(np.abs(z[used]), SMALLEST_Z)
    root, generating, curvature, found = _solve(terms, weights, repeats, target)
    with np.errstate(divide="ignore", invalid="ignore"):
        w = np.sqrt(2 * (root * target - generating))
        tail = ndtr(-w - np.log(root * np.sqrt(curvature) / w) / w)
    # exp(-w²/2) bounds the tail for any root, and serves where the sum cannot get beyond z.
    bound = np.exp(-(w**2) / 2)
    tail = np.where(found, np.fmin(tail, bound), np.maximum(bound, p[used] / 2))
    p[used] = 2 * np.where(found, np.minimum(tail, 1 - tail), np.fmin(tail, 0.5))
    return p


def _solve(
    terms: Floats, weights: Floats, repeats: Floats, target: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Newton's method within a bracket for K'(t) = target. Returns t, K, K'' and success."""
    largest = terms.max(axis=2)
    below = terms - largest[:, :, None]
    root = np.minimum(target, 3 / largest.max(axis=1))
    low, high = np.zeros(len(root)), np.full(len(root), np.inf)
    generating, curvature = np.empty((2, len(root)))
    found = np.zeros(len(root), dtype=bool)
    trial, genes = root.copy(), np.arange(len(root))
    for _ in range(40):
        t, gaps = trial[genes], below[genes]
        tilted = np.exp(gaps * t[:, None, None])
        mass = tilted @ weights
        tilted *= gaps
        mean = tilted @ weights / mass
        root[genes] = t
        generating[genes] = (np.log(mass) + t[:, None] * largest[genes]) @ repeats
        curvature[genes] = ((tilted * gaps) @ weights / mass - mean**2) @ repeats
        miss = (mean + largest[genes]) @ repeats - target[genes]
        low[genes], high[genes] = np.where(miss < 0, (t, high[genes]), (low[genes], t))
        newton = t - miss / np.maximum(curvature[genes], 1e-12)
        inside = (newton > low[genes]) & (newton < high[genes])
        trial[genes] = np.minimum(np.where(inside, newton, (low + high)[genes] / 2), 1.5 * t + 1)
        found[genes] = np.abs(miss) < 1e-7 * target[genes]
        if len(genes := genes[~found[genes]]) == 0:
            break
    return root, generating, curvature, found
