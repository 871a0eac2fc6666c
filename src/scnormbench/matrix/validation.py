"""Telling raw counts from values that are not."""

import numpy as np
from scipy import sparse

from scnormbench.errors import InputError


def check_counts(matrix: sparse.csr_matrix, source: str) -> None:
    """Raise `InputError` unless the cells × genes matrix holds raw counts."""
    data = matrix.data
    if not np.isfinite(data).all():
        raise InputError(f"{source} has missing or infinite values (NaN); raw counts are needed")
    if (data < 0).any():
        raise InputError(f"{source} has negative values; raw counts are needed")
    if (data != np.rint(data)).any():
        raise InputError(f"{source} looks already normalized; raw counts are needed")
