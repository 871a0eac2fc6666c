"""Pearson residuals under a negative binomial model."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from scnormbench.arrays import ALL, Floats, Selection
from scnormbench.matrix.streamed import Mapped, Streamed, at_entries
from scnormbench.matrix.values import Entrywise, Shifted, Stored, Values, spans

# For products of a large matrix, the residuals of zeros are interpolated between so many depths.
DEPTH_NODES = 1024
EXACT_CELLS = 4096


@dataclass(frozen=True, eq=False)
class PearsonResiduals(Entrywise):
    """`(y - μ) / sqrt(max(μ + μ²/θ, min_variance))`, clipped, with `μ = rate · depth^exponent`.

    `base` holds the counts. `rate`, `exponent` and `theta` are by gene. A gene with rate 0 has
    residuals of 0.
    """

    base: Stored | Streamed
    depth: Floats
    rate: Floats
    exponent: Floats
    theta: Floats
    clip: float
    min_variance: float = 0.0
    BY_CELL, BY_GENE = ("depth",), ("rate", "exponent", "theta")

    def block(self, cells: Selection = ALL, genes: Selection = ALL) -> Floats:
        mean = self.mean(self.depth[cells, None], genes)
        return self.standardized(self.base.block(cells, genes), mean, genes)

    def mean(self, depth: Floats, genes: Selection) -> Floats:
        if (self.exponent == 1).all():
            return depth * self.rate[genes]
        mean = np.log(depth) * self.exponent[genes]
        np.exp(mean, out=mean)
        mean *= self.rate[genes]
        return mean

    def standardized(self, counts: Floats, mean: Floats, genes: Selection) -> Floats:
        """The residuals, written over `counts`: allocating costs as much as the arithmetic."""
        counts -= mean
        variance = mean / self.theta[genes]
        variance += 1
        variance *= mean
        np.maximum(variance, max(self.min_variance, float(np.finfo(float).tiny)), out=variance)
        counts /= np.sqrt(variance, out=variance)
        return np.clip(counts, -self.clip, self.clip, out=counts)

    def for_products(self) -> Values:
        n_cells, n_genes = self.shape
        if n_cells <= EXACT_CELLS:
            return self
        log_depth = np.log(self.depth)
        nodes = np.linspace(log_depth.min(), log_depth.max() + 1e-6, DEPTH_NODES)
        of_zeros = np.zeros((n_genes, DEPTH_NODES))
        for genes in spans(n_genes, DEPTH_NODES):
            self.standardized(of_zeros[genes].T, self.mean(np.exp(nodes)[:, None], genes), genes)
        below, share = np.divmod(np.interp(log_depth, nodes, np.arange(DEPTH_NODES)), 1)
        places = np.tile(np.arange(n_cells), 2), np.append(below, below + 1).astype(int)
        mixing = sparse.csr_matrix((np.append(1 - share, share), places), (n_cells, DEPTH_NODES))
        return Shifted(AboveZero(self.base, self), mixing, of_zeros)


@dataclass(frozen=True, eq=False)
class AboveZero(Mapped):
    """Each residual less that of a zero in its place."""

    model: PearsonResiduals

    def take(self, cells: Selection = ALL, genes: Selection = ALL) -> "AboveZero":
        model = self.model.take(cells, genes)
        return AboveZero(model.base, model)

    def entries(self, block: sparse.csr_matrix, cells: slice) -> Floats:
        model, genes = self.model, block.indices.astype(np.intp)
        mean = model.mean(at_entries(block, model.depth[cells]), genes)
        gains = model.standardized(block.data.copy(), mean, genes)
        return gains - model.standardized(np.zeros(block.nnz), mean, genes)
