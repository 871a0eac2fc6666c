"""The one pass over the cells from which both tests get their partial correlations."""

from dataclasses import dataclass

import numpy as np

from scnormbench.arrays import Floats, Ints
from scnormbench.association.regression import (
    covariate_basis,
    degrees_of_freedom,
    reciprocal,
    unit_residuals,
)
from scnormbench.experiment.trial import Outcome
from scnormbench.networks import cscore

# In standard errors of a correlation, before counting noise weakens it.
PARTNER_STRENGTH = 6
# Where the depth covariates leave less of a gene than this, the rest is rounding error.
LEAST_LEFT = 1e-12


@dataclass(frozen=True, eq=False)
class Products:
    """Of the genes' unit residuals from the method's own covariates, in `order` of their bins.

    Each gene has a true partner: a faint copy of its own true expression. `bases` span the method's
    covariates without and with those of depth, and `partners_on` has a product with each.
    """

    order: Ints
    bases: tuple[Floats, Floats]
    with_genes: Floats
    with_partner: Floats
    with_depth: Floats
    partner_squares: Floats
    partners_on: list[Floats]

    @classmethod
    def of(cls, outcome: Outcome, rng: np.random.Generator) -> "Products":
        result, order = outcome.result, np.argsort(outcome.var("bin"), kind="stable")
        bases = covariate_basis(result), covariate_basis(result, shared_depth=True)
        if result.has_pair_test:
            values = cscore.weighted_errors(result.subset(genes=outcome.genes[order]))
        else:
            values = result.values.block(genes=outcome.genes[order])
        genes, _ = unit_residuals(values, bases[0])
        del values
        true = outcome.truth.layers["log_share"].take(order, axis=1)
        true -= true.mean(axis=0, dtype=np.float64)
        true *= PARTNER_STRENGTH / np.sqrt(np.einsum("ij,ij->j", true, true, dtype=np.float64))
        partners = np.add(true, rng.standard_normal(true.shape, np.float32), dtype=np.float64)
        return cls(
            order,
            bases,
            with_genes=genes.T @ genes,
            with_partner=np.einsum("ij,ij->j", genes, partners),
            with_depth=bases[1].T @ genes,
            partner_squares=np.einsum("ij,ij->j", partners, partners),
            partners_on=[basis.T @ partners for basis in bases],
        )

    def correlations(self, *, shared_depth: bool) -> tuple[Floats, Floats, int]:
        """Of each gene with every other and with its partner, and their degrees of freedom."""
        with_genes, with_partner = self.with_genes, self.with_partner
        partners_on = self.partners_on[shared_depth]
        if shared_depth:
            with_genes = with_genes - self.with_depth.T @ self.with_depth
            left = with_genes.diagonal()
            scale = reciprocal(np.sqrt(np.where(left > LEAST_LEFT, left, 0)))
            with_genes *= scale
            with_genes *= scale[:, None]
            with_partner = (with_partner - (self.with_depth * partners_on).sum(axis=0)) * scale
        lengths = np.sqrt(self.partner_squares - (partners_on**2).sum(axis=0))
        return with_genes, with_partner / lengths, degrees_of_freedom(self.bases[shared_depth])
