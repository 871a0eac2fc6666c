"""DESeq2's median of ratios."""

import numpy as np
from scipy import sparse

from scnormbench.arrays import Floats
from scnormbench.matrix.streamed import with_values
from scnormbench.methods.size_factors.rows import require_a_gene, row_medians


def median_ratios(matrix: sparse.csr_matrix) -> Floats:
    """Each cell's non-zero counts against genes' geometric means, in which a zero counts as 1."""
    require_a_gene(matrix, "the matrix")
    logs = np.log(matrix.data)
    means = np.bincount(matrix.indices, logs) / matrix.shape[0]
    return np.exp(row_medians(with_values(matrix, logs - means[matrix.indices])))
