"""Partial correlations of all gene pairs, and the network that controls their false discoveries."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.special import betainccinv

from scnormbench.arrays import Floats, Ints
from scnormbench.association.regression import (
    correlation_p,
    degrees_of_freedom,
    reciprocal,
    unit_residuals,
)
from scnormbench.errors import InputError, NotApplicable
from scnormbench.matrix.scratch import scratch_array
from scnormbench.matrix.values import Values, spans

GENES_PER_PRODUCT = 512
# Each part of the cells adds to all of `r`, so parts should be few.
ENTRIES_PER_PART = 16_000_000
# Where each part is a pass over all cells, more parts for more cells would take quadratic time.
MOST_MIXED_PARTS = 3
PRINCIPAL_GENES = 100


@dataclass(frozen=True, eq=False)
class Correlations:
    """`r` is genes × genes, given the covariates, with 0 on the diagonal."""

    r: Floats
    dof: int

    @classmethod
    def of(cls, values: Values, genes: Ints, basis: Floats) -> "Correlations":
        dof = degrees_of_freedom(basis)
        r, starts = scratch_array(len(genes), len(genes)), range(0, len(genes), GENES_PER_PRODUCT)
        for unit in _unit_residuals_by_cell(values, genes, basis):
            for start in starts:
                stop = start + GENES_PER_PRODUCT
                r[start:stop, start:] += unit[:, start:stop].T @ unit[:, start:]
        for start in starts:
            stop = start + GENES_PER_PRODUCT
            r[stop:, start:stop] = r[start:stop, stop:].T
        np.fill_diagonal(r, 0)
        return cls(r, dof)

    def without_top_component(self, genes: Ints) -> "Correlations":
        """With the first principal component of these genes as one more covariate.

        The component's correlation with each gene follows from `r`, so no cell is read again.
        """
        among = self.r[np.ix_(genes, genes)] + np.eye(len(genes))
        variance, axis = eigh(among, subset_by_index=[len(genes) - 1] * 2)
        loadings = np.zeros(len(self.r))
        loadings[genes] = axis[:, 0] / np.sqrt(variance[0])
        return self.given(self.r @ loadings + loadings)

    def given(self, along: Floats) -> "Correlations":
        """With one more covariate, whose partial correlation with each gene is `along`."""
        if self.dof < 2:
            raise NotApplicable("there are too few cells for another covariate")
        left = 1 - along**2
        scale = reciprocal(np.sqrt(np.where(left > 1e-10, left, 0)))
        r = scratch_array(*self.r.shape)
        for span in spans(*r.shape):
            r[span] = (self.r[span] - np.outer(along[span], along)) * np.outer(scale[span], scale)
        np.fill_diagonal(r, 0)
        return Correlations(r, self.dof - 1)

    def strongest_pairs(self, number: int) -> pd.DataFrame:
        """`a`, `b` and `r`, whether or not they are significant."""

        def candidates(span: slice) -> pd.DataFrame:
            sizes = np.triu(np.abs(self.r[span]), span.start + 1)
            least = np.partition(sizes, -min(number, sizes.size), None)[-min(number, sizes.size)]
            pairs = np.nonzero((sizes >= least) & (sizes > 0))
            return pd.DataFrame(
                {"a": pairs[0] + span.start, "b": pairs[1], "r": self.r[span][pairs]}
            )

        return _strongest(map(candidates, spans(*self.r.shape)), number)


def _unit_residuals_by_cell(values: Values, genes: Ints, basis: Floats) -> Iterator[Floats]:
    """The genes' `unit_residuals` in parts of the cells, so that they never exist whole."""
    slopes, lengths = np.empty((basis.shape[1], len(genes))), np.empty(len(genes))
    for span, block in values.gene_blocks(genes):
        slopes[:, span], lengths[span] = basis.T @ block, unit_residuals(block, basis)[1]
    least = len(basis) * len(genes) // MOST_MIXED_PARTS + len(genes) if values.MIXES_CELLS else 0
    for cells in spans(len(basis), len(genes), max(ENTRIES_PER_PART, least)):
        part = values.block(cells, genes)
        part -= basis[cells] @ slopes
        part *= reciprocal(lengths)
        yield part


def _strongest(blocks: Iterator[pd.DataFrame], number: int) -> pd.DataFrame:
    kept: list[pd.DataFrame] = []
    for block in blocks:
        pairs = pd.concat([*kept, block], ignore_index=True)
        kept = [pairs.loc[pairs["r"].abs().nlargest(number).index]]
    return kept[0].reset_index(drop=True)


def critical_correlations(p: Floats, dof: int) -> Floats:
    """The size of correlation that has each two-sided p-value."""
    return np.sqrt(betainccinv(0.5, dof / 2, p))


@dataclass(frozen=True, eq=False)
class Network:
    """Gene a links to b if b is significant among a's own tests, by Benjamini–Hochberg.

    Two genes share an edge if either links to the other.
    """

    correlations: Correlations
    max_q: float

    def __post_init__(self) -> None:
        if not 0 < self.max_q < 1:
            raise InputError(f"the q-value cut-off must lie between 0 and 1, not {self.max_q}")

    @cached_property
    def _limits(self) -> Floats:
        """For each rank, the least correlation that is significant; then infinity, for none."""
        others = len(self.correlations.r) - 1
        p = self.max_q * np.arange(1, others + 1) / others
        return np.append(critical_correlations(p, self.correlations.dof), np.inf)

    @cached_property
    def degrees(self) -> Ints:
        """How many genes each gene links to. Comparing correlations saves computing p-values."""
        r, ranks = self.correlations.r, np.arange(1, len(self._limits) + 1)
        passing = (np.sort(np.abs(r[span]))[:, ::-1] >= self._limits for span in spans(*r.shape))
        return np.concatenate([(block * ranks).max(axis=1) for block in passing])

    def principal_genes(self, number: int = PRINCIPAL_GENES) -> Ints:
        """Those with as many links as the gene of rank `number` + 1, and at least one."""
        ranked = np.sort(self.degrees)[::-1]
        return np.flatnonzero(self.degrees >= max(1, ranked[min(number, len(ranked) - 1)]))

    def edge_blocks(self) -> Iterator[pd.DataFrame]:
        """`a < b` are the genes' positions; `a_to_b` and `b_to_a` say which links exist."""
        r, cutoffs = self.correlations.r, self._limits[self.degrees - 1]
        for span in spans(*r.shape):
            sizes = np.triu(np.abs(r[span]), span.start + 1)
            forward, backward = sizes >= cutoffs[span, None], sizes >= cutoffs
            pairs = np.nonzero(forward | backward)
            columns = {"a": pairs[0] + span.start, "b": pairs[1], "r": r[span][pairs]}
            yield pd.DataFrame(columns | {"a_to_b": forward[pairs], "b_to_a": backward[pairs]})

    @cached_property
    def n_edges(self) -> int:
        return sum(map(len, self.edge_blocks()))

    def strongest_edges(self, number: int) -> pd.DataFrame:
        """The strongest first."""
        return _strongest(self.edge_blocks(), number)

    def named(self, edges: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
        """Edges as they are exported."""
        r = edges["r"].to_numpy()
        return pd.DataFrame(
            {
                "gene_a": genes[edges["a"].to_numpy()],
                "gene_b": genes[edges["b"].to_numpy()],
                "r": r,
                "p": correlation_p(r, self.correlations.dof),
                "edge_ab": edges["a_to_b"].to_numpy(),
                "edge_ba": edges["b_to_a"].to_numpy(),
            }
        )
