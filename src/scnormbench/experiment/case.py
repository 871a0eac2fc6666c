"""A matrix for the methods, and what they must not see."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.arrays import Floats, Ints
from scnormbench.errors import NotApplicable
from scnormbench.matrix.parts import cell_totals, detecting_cells, part_of, rows_of

BINS = 10


@dataclass(frozen=True, eq=False)
class Case:
    """Cases of one name must have the same counts: they are normalized once for all suites.

    `truth` has the same cells, the genes to be scored, and no `X`. A design fills its `obs`,
    `var`, `obsm`, `varm`, `layers` and `uns`. Empty cells are dropped from both when stored.
    """

    name: str
    counts: AnnData
    truth: AnnData

    @classmethod
    def of(cls, name: str, counts: AnnData, scored: Ints | None = None) -> "Case":
        """`truth.var` starts with each gene's `detection` rate and its expression `bin`."""
        scored = np.arange(counts.n_vars) if scored is None else scored
        detection = detection_rates(counts)[scored]
        var = pd.DataFrame(
            {"detection": detection, "bin": expression_bins(detection)},
            index=counts.var_names[scored],
        )
        return cls(name, counts, AnnData(obs=pd.DataFrame(index=counts.obs_names), var=var))

    @property
    def slots(self) -> set[str]:
        """What the truth holds, as in `obs.side`."""
        kinds = ("obs", "var", "obsm", "varm", "layers", "uns")
        return {f"{kind}.{key}" for kind in kinds for key in getattr(self.truth, kind) if key}

    def without_empty_cells(self) -> "Case":
        occupied = cell_totals(rows_of(self.counts)) > 0
        if not occupied.any():
            raise NotApplicable(f"the case {self.name} has no counts")
        if occupied.all():
            return self
        return Case(self.name, part_of(self.counts, occupied), self.truth[occupied].copy())


def detection_rates(counts: AnnData) -> Floats:
    return detecting_cells(rows_of(counts)) / counts.n_obs


def expression_bins(detection: Floats) -> Ints:
    """Bins of equal size, from 1 for the least detected genes to `BINS`."""
    return np.argsort(np.argsort(detection, kind="stable")) * BINS // len(detection) + 1


def bin_name(number: int) -> str:
    return f"bin{number:02d}"


def genes_to_score(counts: AnnData, most: int, min_detection: float = 0) -> Ints:
    """Genes detected in more than a share of cells; if too many, evenly spaced by that share."""
    detection = detection_rates(counts)
    eligible = np.flatnonzero(detection > min_detection)
    if len(eligible) < BINS:
        raise NotApplicable(
            f"only {len(eligible)} genes are detected in over {min_detection:.0%} of the cells"
        )
    ranked = eligible[np.argsort(detection[eligible], kind="stable")]
    return np.sort(
        ranked[np.linspace(0, len(ranked) - 1, min(most, len(ranked))).round().astype(int)]
    )
