"""Correction for many tests."""

import numpy as np

from scnormbench.arrays import Floats


def benjamini_hochberg(p: Floats) -> Floats:
    """q-values along the last axis."""
    size = p.shape[-1]
    order = np.argsort(p, axis=-1)
    scaled = np.take_along_axis(p, order, axis=-1) * size / np.arange(1, size + 1)
    q = np.empty(p.shape)
    np.put_along_axis(q, order, np.minimum.accumulate(scaled[..., ::-1], axis=-1)[..., ::-1], -1)
    return q
