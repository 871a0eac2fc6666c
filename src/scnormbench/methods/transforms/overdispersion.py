"""PFlog's estimate of overdispersion."""

from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts


def overdispersion(counts: Counts) -> float:
    """The least-squares α of `variance = mean + α·mean²` over all genes."""
    mean = counts.gene_means
    alpha = float((counts.gene_variances - mean) @ mean**2 / (mean**4).sum())
    if not alpha > 0:
        raise NotApplicable(f"the counts are not overdispersed (α = {alpha:.3g}); α > 0 is needed")
    return alpha
