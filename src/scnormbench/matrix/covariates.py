"""Cell covariates as cells × k matrices, and regression on them."""

from typing import Any

import numpy as np

from scnormbench.arrays import Floats
from scnormbench.matrix.counts import Counts

RANK_TOLERANCE = 1e-8


def is_indicator(columns: Floats) -> Any:
    return ((columns == 0) | (columns == 1)).all(axis=0)


def standardize(columns: Floats) -> Floats:
    """Drop constant columns, and give mean 0 and variance 1 to all but the 0/1 ones."""
    varying = columns[:, np.ptp(columns, axis=0) > 1e-12 * np.abs(columns).max(axis=0)]
    return np.where(is_indicator(varying), varying, (varying - varying.mean(0)) / varying.std(0))


def depth_covariates(counts: Counts) -> Floats:
    """Log depth, the number of undetected genes and squared log depth, standardized."""
    log_depth = np.log(counts.depth)
    return standardize(np.column_stack([log_depth, -counts.detected, log_depth**2]))


def orthonormal_basis(columns: Floats) -> Floats:
    """Orthonormal columns with the same span; their number is the rank."""
    left, singular, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, singular**2 > RANK_TOLERANCE * singular.max(initial=0) ** 2]


def residuals(columns: Floats, basis: Floats) -> Floats:
    return columns - basis @ (basis.T @ columns)
