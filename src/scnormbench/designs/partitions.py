"""Splits of cells into two groups, as cells × partitions, True for the smaller group."""

import numpy as np

from scnormbench.arrays import Bools, Floats
from scnormbench.errors import NotApplicable

MINOR_SHARE = (0.05, 0.5)
MIN_GROUP = 3


def top_cells(scores: Floats, rng: np.random.Generator, share: float | None = None) -> Bools:
    """For each column, the cells with the highest scores: `share` of them, or a random share."""
    n_cells, n_partitions = scores.shape
    if n_cells < 2 * MIN_GROUP:
        raise NotApplicable(f"{n_cells} cells are too few to split into two groups")
    shares = rng.uniform(*MINOR_SHARE, n_partitions) if share is None else share
    ranks = np.argsort(np.argsort(-scores, axis=0, kind="stable"), axis=0)
    return ranks < np.maximum(MIN_GROUP, np.rint(shares * n_cells))


def random_partitions(
    n_cells: int, number: int, rng: np.random.Generator, share: float | None = None
) -> Bools:
    return top_cells(rng.random((n_cells, number)), rng, share)


def depth_partitions(depth: Floats, number: int, rng: np.random.Generator) -> Bools:
    """The smaller group tends to be deeper: depth and noise weigh equally in choosing it."""
    log_depth = np.log(depth)
    standardized = (log_depth - log_depth.mean()) / max(log_depth.std(), 1e-9)
    return top_cells(standardized[:, None] + rng.normal(size=(len(depth), number)), rng)
