"""Whether genes of one set share more edges than genes chosen at random."""

from math import ceil

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from scnormbench.arrays import Ints
from scnormbench.matrix.values import spans
from scnormbench.networks.gene_sets import GeneSets

LEVEL = 0.05
MIN_EDGES = 2
# The time that the draws take grows with the number of edges, so the strongest stand for all.
TESTED_EDGES = 3000
# Enough draws for a p-value a third of Bonferroni's cut-off.
DRAWS_PER_SET, MIN_DRAWS = 3 / LEVEL, 1000


def major_component(edges: pd.DataFrame) -> pd.DataFrame:
    """The edges of the connected part with the most genes."""
    if edges.empty:
        return edges
    size = edges["b"].max() + 1
    graph = sparse.coo_matrix((np.ones(len(edges)), (edges["a"], edges["b"])), (size, size))
    parts = connected_components(graph, directed=False)[1]
    return edges[parts[edges["a"]] == np.bincount(parts).argmax()]


def over_abundance(edges: pd.DataFrame, sets: GeneSets, rng: np.random.Generator) -> pd.DataFrame:
    """For each set with from two to half of the edges, a test against random sets of nodes.

    Of the sets that have the same nodes, only the smallest is tested.
    """
    nodes, ends = np.unique(edges[["a", "b"]].to_numpy(), return_inverse=True)
    first, second = ends.reshape(-1, 2).T
    members = sets.members[nodes].sorted_indices()
    by_node = members.tocsr()
    within = np.ravel(by_node[first].multiply(by_node[second]).sum(axis=0)).astype(int)
    eligible = np.flatnonzero((within >= MIN_EDGES) & (within <= len(edges) / 2))
    distinct: dict[bytes, int] = {}
    for number in eligible[np.argsort(sets.sizes[eligible], kind="stable")]:
        span = slice(*members.indptr[number : number + 2])
        distinct.setdefault(members.indices[span].tobytes(), number)
    tested = np.array(list(distinct.values()), dtype=int)
    sizes, observed = np.diff(members.indptr)[tested], within[tested]
    draws = max(MIN_DRAWS, ceil(DRAWS_PER_SET * len(tested))) if len(tested) else 0
    p = (1 + _times_reached(first, second, sizes, observed, draws, rng)) / (1 + draws)
    table = pd.DataFrame(
        {
            "term": sets.names.index[tested],
            "name": sets.names.to_numpy()[tested],
            "nodes": sizes,
            "edges": observed,
            "expected": len(edges) * sizes * (sizes - 1.0) / max(len(nodes) * (len(nodes) - 1), 1),
            "p": p,
            "bonferroni_p": np.minimum(p * len(tested), 1),
        }
    )
    excess = (table["edges"] - table["expected"]) / np.sqrt(table["expected"])
    return table.iloc[np.lexsort((-excess, table["p"]))].reset_index(drop=True)


def _times_reached(
    first: Ints, second: Ints, sizes: Ints, observed: Ints, draws: int, rng: np.random.Generator
) -> Ints:
    """The first k nodes of a random order are a random set, so one order serves every size."""
    reached = np.zeros(len(sizes), dtype=int)
    n_nodes = max(first.max(initial=0), second.max(initial=0)) + 1
    for span in spans(draws, 4 * len(first)):
        number = span.stop - span.start
        # Each draw's places are offset, so that one count of them keeps the draws apart.
        places = np.arange(number * n_nodes, dtype=np.int32).reshape(number, n_nodes)
        places = np.ascontiguousarray(rng.permuted(places, axis=1).T)
        completed = np.maximum(places[first], places[second]).ravel()
        within = np.bincount(completed, minlength=places.size).reshape(number, -1).cumsum(axis=1)
        reached += (within[:, sizes - 1] >= observed).sum(axis=0)
    return reached


def shared_set_enrichment(edges: pd.DataFrame, sets: GeneSets, largest: int) -> np.ndarray:
    """For each edge: 1 if a set of at most `largest` genes holds both ends, over that chance."""
    small = sets.members[:, sets.sizes <= largest].tocsr()
    n_genes = small.shape[0]
    linked = sum((small[span] @ small.T).nnz for span in spans(n_genes, n_genes))
    chance = (linked - np.count_nonzero(np.diff(small.indptr))) / (n_genes * (n_genes - 1))
    shared = small[edges["a"].to_numpy()].multiply(small[edges["b"].to_numpy()]).getnnz(axis=1)
    return (shared > 0) / (chance or np.nan)
