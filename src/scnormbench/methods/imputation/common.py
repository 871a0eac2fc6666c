"""What the imputers share: their checks, and the scale of their output."""

import numpy as np

from scnormbench.arrays import Floats
from scnormbench.errors import InputError, NotApplicable
from scnormbench.matrix.counts import Counts, row_sums


def require_positive(**parameters: float) -> None:
    for name, value in parameters.items():
        if not 0 < value < np.inf:
            raise InputError(f"{name} must be a positive number, not {value}")


def require_cells(counts: Counts, fewest: int) -> None:
    if counts.shape[0] < fewest:
        raise NotApplicable(f"{counts.shape[0]} cells are too few; the method needs {fewest}")


def per_million(counts: Counts, imputed_totals: Floats) -> Floats:
    """Each cell's factor to CPM. Genes outside the matrix count towards its total as observed."""
    return 1e6 / (imputed_totals + counts.depth - row_sums(counts.matrix))
