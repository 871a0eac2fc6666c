"""The product of a large matrix's transpose with itself, as an operator."""

import numpy as np
from numba import njit
from scipy.sparse.linalg import LinearOperator

from scnormbench.arrays import Floats, Ints
from scnormbench.matrix.values import Values


def gram_operator(values: Values) -> LinearOperator:
    """Reading the non-zeros is most of the work, so both products share one pass over them."""
    shape = (values.shape[1],) * 2
    if (parts := values.sparse_and_rest()) is None:
        return LinearOperator(
            shape, lambda x: values.transposed_times(values.times(x)), dtype=float
        )
    matrix, rest = parts
    # Unsigned indices also spare the compiled loops a check.
    indices = matrix.indices.astype(np.min_scalar_type(values.shape[1]))
    data, bounds = matrix.data.astype(np.float32), matrix.indptr.astype(np.int64)

    def apply(vector: Floats) -> Floats:
        by_cell = rest.times(vector)
        return _there_and_back(data, indices, bounds, vector, by_cell) + rest.transposed_times(
            by_cell
        )

    return LinearOperator(shape, apply, dtype=float)


@njit(cache=True, fastmath={"reassoc", "contract"})
def _there_and_back(
    data: Floats, indices: Ints, bounds: Ints, vector: Floats, by_cell: Floats
) -> Floats:
    """Add the matrix's product with `vector` to `by_cell`; return the transpose's with the sum."""
    by_gene = np.zeros(len(vector))
    for cell in range(len(by_cell)):
        values, genes = (
            data[bounds[cell] : bounds[cell + 1]],
            indices[bounds[cell] : bounds[cell + 1]],
        )
        total = by_cell[cell]
        for entry in range(len(values)):
            total += values[entry] * vector[genes[entry]]
        for entry in range(len(values)):
            by_gene[genes[entry]] += values[entry] * total
        by_cell[cell] = total
    return by_gene
