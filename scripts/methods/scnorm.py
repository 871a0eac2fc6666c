# /// scnormbench
# name = "scnorm"
# summary = "Quantile regression on depth, with factors for each group of like genes"
# citation = "Bacher et al. 2017, Nature Methods 14:584"
# scale = "log1p"
# columns = ["conditions"]
# [parameters]
# threshold = 0.1
# max_nonzeros = 3_000_000
# ///
import pandas as pd

from scnormbench.errors import InputError, NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.methods.result import Normalized
from scnormbench.methods.script import run_script
from scnormbench.methods.size_factors.groups import cell_labels
from scnormbench.methods.size_factors.scnorm import scnorm


def normalize(
    counts: Counts, *, conditions: pd.DataFrame | None, threshold: float, max_nonzeros: int
) -> Normalized:
    if not threshold > 0:
        raise InputError(f"threshold must be positive, not {threshold}")
    if max_nonzeros < 1:
        raise InputError(f"max_nonzeros must be at least 1, not {max_nonzeros}")
    if counts.matrix.nnz > max_nonzeros:
        raise NotApplicable(
            f"SCnorm is too slow for {counts.matrix.nnz:,} non-zero counts; "
            f"its limit (max_nonzeros) is {max_nonzeros:,}"
        )
    return scnorm(counts, cell_labels(counts, conditions, "conditions"), threshold)


if __name__ == "__main__":
    run_script(__file__, normalize)
