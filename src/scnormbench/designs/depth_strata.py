"""The deepest cells of one type against shallower ones."""

import numpy as np

from scnormbench.arrays import Bools
from scnormbench.designs.case import Case
from scnormbench.designs.subsets import as_counts
from scnormbench.errors import NotApplicable

CONTRASTS = ("next", "shallowest")
FEWEST_CELLS = 5
DETECTED_IN_BOTH, DETECTED_IN_DEEPEST = 0.25, 0.1


def mark_depth_strata(case: Case, most_cells: int) -> None:
    """Add the cells `deepest`, `next` and `shallowest` to a truth that has all genes.

    Each of `CONTRASTS` also names a gene column: those to be tested against `deepest`.
    """
    counts, truth = as_counts(case.counts), case.truth
    one_type = np.flatnonzero(truth.obs["one_type"])
    size = min(most_cells, len(one_type) // 2)
    if size < FEWEST_CELLS:
        raise NotApplicable(f"{len(one_type)} cells of one type are too few for two depth strata")
    order = one_type[np.argsort(-counts.depth[one_type], kind="stable")]
    strata = {"deepest": order[:size], "next": order[size : 2 * size], "shallowest": order[-size:]}
    for name, cells in strata.items():
        truth.obs[name] = np.isin(np.arange(truth.n_obs), cells)

    def detected(stratum: str, share: float) -> Bools:
        return counts.subset(strata[stratum]).detection_rates > share

    truth.var["next"] = detected("deepest", DETECTED_IN_BOTH) & detected("next", DETECTED_IN_BOTH)
    truth.var["shallowest"] = detected("deepest", DETECTED_IN_DEEPEST)
