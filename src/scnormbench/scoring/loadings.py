"""The first principal component, and how it agrees with something else."""

from dataclasses import dataclass

import numpy as np
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import Floats
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.pca import principal_components
from scnormbench.matrix.values import Shifted, Stored, Values
from scnormbench.methods.result import Normalized
from scnormbench.scoring.suite import Control


@dataclass(frozen=True)
class Component:
    scores: Floats
    loadings: Floats


def first_component(values: Values) -> Component:
    found = principal_components(values, 1)
    if found.scores.shape[1] == 0:
        raise NotApplicable("the values are the same in every cell")
    return Component(found.scores[:, 0], found.loadings[:, 0])


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's, or 0 where one side is constant and so tells nothing of the other."""
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])


def low_rank(counts: Counts, scores: Floats, loadings: Floats) -> Normalized:
    """A control whose values are exactly the given components."""
    return Normalized(counts, Shifted(Stored(sparse.csr_matrix(counts.shape)), scores, loadings))


def _genes_shuffled(counts: Counts, _: AnnData, rng: np.random.Generator) -> Normalized:
    return Normalized(counts, Stored(counts.matrix[:, rng.permutation(counts.shape[1])]))


GENES_SHUFFLED = Control("the raw counts, each gene's given to another gene", _genes_shuffled)
