"""Regression of each gene on the group, given covariates."""

from functools import partial

import numpy as np

from scnormbench.association.interface import Comparison, Effects, GroupTest
from scnormbench.association.regression import (
    correlation_p,
    covariate_basis,
    degrees_of_freedom,
    reciprocal,
    unit_residuals,
)
from scnormbench.errors import NotApplicable


def linear(comparison: Comparison, *, shared_depth: bool) -> Effects:
    result = comparison.result
    basis = covariate_basis(result, comparison.covariates, shared_depth=shared_depth)
    dof = degrees_of_freedom(basis)
    groups, group_lengths = unit_residuals(comparison.groups.astype(np.float64), basis)
    if len(group_lengths) and not group_lengths.any():
        raise NotApplicable("a group is empty, or the groups are confounded with the covariates")
    effects = Effects.blank(comparison, is_logfc=result.has_log_scale)
    for span, block in result.values.gene_blocks(comparison.genes):
        genes, gene_lengths = unit_residuals(block, basis)
        correlation = groups.T @ genes
        effects.change[:, span] = correlation * np.outer(reciprocal(group_lengths), gene_lengths)
        effects.p[:, span] = correlation_p(correlation, dof)
    return effects


TESTS = (
    GroupTest(
        "linear",
        "t test of a regression with the covariates that the method brings",
        partial(linear, shared_depth=False),
    ),
    GroupTest(
        "linear_depth",
        "the same, with log depth, its square and the number of undetected genes added",
        partial(linear, shared_depth=True),
    ),
)
