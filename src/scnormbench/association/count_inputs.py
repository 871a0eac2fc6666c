"""What the model-based tests read from a result: offsets and nuisance covariates."""

import numpy as np

from scnormbench.arrays import Floats
from scnormbench.association.interface import Comparison
from scnormbench.errors import NotApplicable
from scnormbench.matrix.covariates import standardize
from scnormbench.methods.result import Normalized


def method_sizes(result: Normalized, test: str) -> Floats | None:
    """The method's size factors on the scale of depth; None for raw counts."""
    if result.size_factors is not None:
        return result.size_factors * (result.counts.depth.mean() / result.size_factors.mean())
    if result.scale == "counts":
        return None
    raise NotApplicable(
        f"{test} models counts, so it needs the raw method or one with size factors;"
        f" {result.method or 'this method'} has none"
    )


def nuisance_columns(comparison: Comparison, *, detection_rate: bool = False) -> Floats:
    """An intercept, the detection rate if wanted and not constant, and the extra covariates."""
    detected = comparison.result.counts.detected
    columns: list[Floats] = [np.ones((len(detected), 1))]
    if detection_rate:
        columns.append(standardize(detected[:, None]))
    if comparison.covariates is not None:
        columns.append(comparison.covariates)
    return np.hstack(columns)
