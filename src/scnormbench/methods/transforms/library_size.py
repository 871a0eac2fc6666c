"""Scaling every cell to one total."""

from scnormbench.matrix.counts import Counts
from scnormbench.matrix.values import Stored
from scnormbench.methods.result import Normalized, unit_geometric_mean


def scale_to_total(counts: Counts, total: float, *, log: bool) -> Normalized:
    # Dividing first gives equal shares equal values, which rank tests count as ties.
    scaled = counts.divided(counts.depth) * total
    values = scaled.log1p() if log else scaled
    return Normalized(counts, Stored(values), unit_geometric_mean(counts.depth))
