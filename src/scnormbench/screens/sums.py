"""The pass over a screen's cells. Reading by genes would need a second copy of the counts."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from scnormbench.arrays import ALL, Floats
from scnormbench.association.regression import reciprocal, unit_residuals
from scnormbench.matrix.values import CANCELLED, Stored, Values, spans
from scnormbench.progress import progress

ENTRIES_PER_PART = 16_000_000
# Each part of the cells adds to the sums of all its guides, so parts should be few.
ENTRIES_SUMMED = 100_000_000
GENES_PER_TILE = 128


class Powers:
    """Each gene's first three moments, gathered from parts of the cells."""

    def __init__(self, n_genes: int) -> None:
        self._sums = np.zeros((4, n_genes))

    def add(self, part: Floats, genes: slice = ALL) -> Floats:
        """Gives the part's sums of squares."""
        squares = np.einsum("ij,ij->j", part, part)
        cubes = np.einsum("ij,ij,ij->j", part, part, part)
        self._sums[:, genes] += np.full(len(squares), len(part)), part.sum(axis=0), squares, cubes
        return squares

    @property
    def skews(self) -> Floats:
        mean, square, cube = self._sums[1:] / np.maximum(self._sums[0], 1)
        variance = square - mean**2
        variance[variance < CANCELLED * square] = 0
        return (cube - 3 * mean * variance - mean**3) * reciprocal(variance**1.5)


def readable_by_cell(values: Values) -> Iterator[tuple[slice, Values]]:
    """The values themselves or, if a few cells cost as much as all, some genes at a time."""
    if not values.MIXES_CELLS:
        yield ALL, values
        return
    for genes in spans(*values.shape[::-1], ENTRIES_PER_PART):
        yield genes, Stored(values.block(genes=genes))


def residual_sums(
    values: Values, basis: Floats, present: sparse.csr_matrix, sums: Floats, powers: Powers
) -> Floats:
    """Fill `sums`, all zeros, with each gene's residuals summed over each guide's cells.

    Gives the lengths of the genes' residuals.
    """
    along, squares = np.zeros((basis.shape[1], values.shape[1])), np.zeros(values.shape[1])
    for genes, readable in readable_by_cell(values):
        parts = list(spans(*readable.shape, min(ENTRIES_SUMMED, max(8 * sums.size, 500_000))))
        # Filled again and again from small blocks, as fresh memory costs more than the arithmetic.
        room = np.empty((parts[0].stop, readable.shape[1]))
        for cells in progress(parts, "reading the cells"):
            part, by_guide = room[: cells.stop - cells.start], present[cells].T.tocsr()
            for span in spans(*part.shape):
                own = slice(cells.start + span.start, cells.start + span.stop)
                part[span] = block = readable.block(own)
                along[:, genes] += basis[own].T @ block
                squares[genes] += powers.add(block, genes)
            for tile in spans(part.shape[1], 1, GENES_PER_TILE):
                sums[:, genes][:, tile] += by_guide @ part[:, tile]
    on_basis = present.T @ basis
    for span in spans(*sums.shape):
        sums[span] -= on_basis[span] @ along
    left = squares - np.einsum("ij,ij->j", along, along)
    lengths = np.sqrt(np.maximum(left, 0))
    # Residuals are formed only where these differences would lose too many digits.
    doubtful = np.flatnonzero(left < CANCELLED * squares)
    for span, block in values.take(genes=doubtful).gene_blocks() if len(doubtful) else ():
        unit, lengths[doubtful[span]] = unit_residuals(block, basis)
        sums[:, doubtful[span]] = present.T @ unit * lengths[doubtful[span]]
    return lengths
