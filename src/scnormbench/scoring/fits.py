"""Linear fits of one value a cell on others."""

import numpy as np

from scnormbench.arrays import Floats
from scnormbench.matrix.covariates import orthonormal_basis, residuals


def explained(response: Floats, predictors: Floats, *, adjust: bool = False) -> float:
    """R² of a linear fit. Adjusted, it is 0 rather than k/n for k unrelated predictors."""
    basis = fit_basis(predictors)
    if np.ptp(response) == 0:
        return np.nan
    unexplained = residuals(response, basis).var() / response.var()
    size, rank = basis.shape
    return float(1 - unexplained * ((size - 1) / max(size - rank, 1) if adjust else 1))


def fit_basis(predictors: Floats) -> Floats:
    varying = predictors[:, np.ptp(predictors, axis=0) > 0]
    standardized = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    return orthonormal_basis(np.column_stack([np.ones(len(predictors)), standardized]))
