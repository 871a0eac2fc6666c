"""Scaling every cell to one total."""

from scnormbench.matrix.counts import Counts
from scnormbench.methods.result import Normalized, unit_geometric_mean


def scale_to_total(counts: Counts, total: float, *, log: bool) -> Normalized:
    values = counts.scaled(counts.depth, total, log=log)
    return Normalized(counts, values, unit_geometric_mean(counts.depth))
