"""Nearest-neighbour graphs, as cells × cells matrices of 0 and 1."""

from collections.abc import Iterator

import numpy as np
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import Floats
from scnormbench.designs.case import Case
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts, row_sums
from scnormbench.matrix.pca import principal_components
from scnormbench.matrix.values import Stored, Values, spans
from scnormbench.methods.result import Normalized
from scnormbench.methods.transforms.library_size import scale_to_total
from scnormbench.methods.transforms.residuals import PearsonResiduals
from scnormbench.scoring.loadings import low_rank
from scnormbench.scoring.spread import gene_variances
from scnormbench.scoring.suite import Control
from scnormbench.scoring.trial import Outcome

PANEL_THETA = 100.0


def nearest(points: Floats, number: int, rng: np.random.Generator) -> sparse.csr_matrix:
    """Exact Euclidean neighbours, without the cell itself. Quadratic: callers cap the cells.

    The cells are shuffled first, or two graphs of tied points would agree through their order.
    """
    size = len(points)
    if size <= number:
        raise NotApplicable(f"{size} cells are too few for {number} neighbours")
    order = rng.permutation(size)
    points = np.asarray(points[order], dtype=np.float64)
    half_norms = np.einsum("ij,ij->i", points, points) / 2
    found = np.empty((size, number), dtype=np.int64)
    for cells in spans(size, size):
        distances = half_norms - points[cells] @ points.T
        np.fill_diagonal(distances[:, cells], np.inf)
        found[order[cells]] = order[np.argpartition(distances, number - 1, axis=1)[:, :number]]
    starts = np.arange(size + 1) * number
    return sparse.csr_matrix((np.ones(found.size), found.ravel(), starts), (size, size))


def shared(first: sparse.csr_matrix, second: sparse.csr_matrix) -> Floats:
    """For each cell, how many of its neighbours both graphs have."""
    return row_sums(first.multiply(second))


def graph_case(name: str, counts: AnnData, oracle: Floats, neighbours: int) -> Case:
    """A case for `graph_of`. `oracle` holds the coordinates that `ORACLE` returns."""
    if counts.n_obs <= 2 * neighbours:
        raise NotApplicable(f"{neighbours} neighbours need over twice the {counts.n_obs} cells")
    case = Case.of(name, counts)
    case.truth.obs["position"] = np.arange(counts.n_obs)
    case.truth.obsm["oracle"] = oracle
    return case


def graph_of(
    outcome: Outcome, components: int, neighbours: int, rng: np.random.Generator
) -> sparse.csr_matrix:
    """Over all cells of the case. A cell that the method dropped has no neighbours."""
    points = principal_components(outcome.result.adjusted_values(), components).scores
    among_kept = nearest(points, neighbours, rng).tocoo()
    position, size = outcome.obs("position"), outcome.counts.shape[0]
    edges = position[among_kept.row], position[among_kept.col]
    return sparse.csr_matrix((among_kept.data, edges), (size, size))


def panel(counts: Counts) -> Iterator[Values]:
    """Four fixed transforms. What all four find in deep data counts as reliable."""
    logs = scale_to_total(counts, float(counts.depth.mean()), log=True).values
    yield logs
    yield scale_to_total(counts, 1e6, log=True).values
    yield unit_variance(logs)
    ones = np.ones(counts.shape[1])
    rates = counts.gene_totals / counts.depth.sum()
    clip = counts.shape[0] ** 0.5
    yield PearsonResiduals(counts.values, counts.depth, rates, ones, PANEL_THETA * ones, clip)


def unit_variance(values: Values) -> Values:
    """Sparse values with each gene that varies divided by its standard deviation."""
    spread = np.sqrt(gene_variances(values))
    return Stored((values.whole() @ sparse.diags(1 / np.where(spread > 1e-12, spread, 1))).tocsr())


def _oracle(counts: Counts, truth: AnnData, _: np.random.Generator) -> Normalized:
    scores = np.asarray(truth.obsm["oracle"])
    return low_rank(counts, scores, np.eye(counts.shape[1], scores.shape[1]))


ORACLE = Control("the principal components of what the method is not shown", _oracle)
