"""MAGIC 3.0.0: a few steps of diffusion over a graph of similar cells."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from scnormbench.arrays import ALL, Floats, Selection
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.pca import principal_components
from scnormbench.matrix.values import Stored, Values
from scnormbench.methods.imputation.neighbours import nearest_cells

MIN_AFFINITY = 1e-4


@dataclass(frozen=True, eq=False)
class Diffused(Values):
    """`transitions^steps @ base`.

    Read it by gene where there is a choice: a few steps from any cells reach most of the others.
    """

    base: Stored
    transitions: sparse.csr_matrix
    steps: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.base.shape

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        if cells is ALL:
            return self._diffuse(self.transitions, self.base.block(ALL, genes))
        # From the last step back to the first, each among the cells that the later ones draw on.
        sources, steps = np.arange(self.shape[0])[cells], []
        block = np.empty((len(sources), len(chosen := np.arange(self.shape[1])[genes])))
        for _ in range(self.steps):
            step = self.transitions[sources]
            sources = np.unique(step.indices)
            steps.append(step[:, sources])
        for span, columns in self.base.gene_blocks(chosen):
            columns = columns[sources]
            for step in reversed(steps):
                columns = step @ columns
            block[:, span] = columns
        return block

    def whole(self) -> Floats:
        dense = np.empty(self.shape)
        for span, block in self.gene_blocks():
            dense[:, span] = block
        return dense

    def times(self, right: Floats) -> Floats:
        return self._diffuse(self.transitions, self.base.times(right))

    def transposed_times(self, left: Floats) -> Floats:
        return self.base.transposed_times(self._diffuse(self.transitions.T, left))

    def _diffuse(self, transitions: sparse.csr_matrix, columns: Floats) -> Floats:
        for _ in range(self.steps):
            columns = transitions @ columns
        return columns


def magic(counts: Counts, components: int, neighbours: int, decay: float, steps: int) -> Diffused:
    roots = Stored((counts.divided(counts.depth) * np.median(counts.depth)).sqrt())
    if min(counts.shape) <= components:
        coordinates = roots.block()
    else:
        scores = principal_components(roots, components).scores
        coordinates = scores if scores.size else np.zeros((counts.shape[0], 1))
    return Diffused(roots, transition_matrix(coordinates, neighbours, decay), steps)


def transition_matrix(coordinates: Floats, neighbours: int, decay: float) -> sparse.csr_matrix:
    """A cell's kernel is as wide as its distance to neighbour k, and ends at neighbour 3k."""
    n_cells = len(coordinates)
    reach = min(3 * neighbours, n_cells - 1)
    distances, nearest = nearest_cells(coordinates, reach)
    widths = np.maximum(distances[:, [neighbours - 1]], np.finfo(float).eps)
    with np.errstate(over="ignore"):
        affinities = np.exp(-((distances / widths) ** decay))
    affinities[affinities < MIN_AFFINITY] = 0
    kernel = sparse.csr_matrix(
        (affinities.ravel(), nearest.ravel(), reach * np.arange(n_cells + 1)), (n_cells, n_cells)
    )
    kernel = (kernel + kernel.T) / 2 + sparse.identity(n_cells)
    return sparse.csr_matrix(kernel.multiply(1 / kernel.sum(axis=1)))
