"""The data set as a design sees it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.arrays import Bools
from scnormbench.datasets.definition import Dataset
from scnormbench.datasets.prepare import UNAVAILABLE, prepare
from scnormbench.datasets.qc import apply_qc
from scnormbench.datasets.selection import has_label, joint_labels, label_among
from scnormbench.datasets.simulated import simulate
from scnormbench.errors import NotApplicable
from scnormbench.experiment.case import Case
from scnormbench.experiment.design import Design
from scnormbench.matrix.cell_values import NO_LABEL
from scnormbench.matrix.parts import is_on_disk, part_of
from scnormbench.reading.backed import open_counts
from scnormbench.reading.large import size_if_large
from scnormbench.seeds import at_most, random_stream

Shared = TypeVar("Shared")


@dataclass(frozen=True, eq=False)
class Source:
    """Counts after QC, which no design may change, with the data set's definition.

    `whole` may be on disk, where the design takes a sample. `data` never is.
    """

    whole: AnnData
    dataset: Dataset
    design: Design
    seed: int
    # Finds a case that several suites share, by its name, if another job has made it.
    stored: Callable[[str], Case | None] = lambda _: None
    # Reads the data set that a setting names, by the setting's key.
    others: Mapping[str, Callable[[], "Source"]] = field(default_factory=dict)
    _shared: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, counts: Path, dataset: Dataset, design: Design, seed: int) -> "Source":
        if dataset.path and (size := size_if_large(counts)):
            size.sampled(design.max_cells).require_memory()
        whole = open_counts(counts, may_stay=design.max_cells is not None)
        return cls(whole, dataset, design, seed)

    @cached_property
    def data(self) -> AnnData:
        """The cells to benchmark on: all, or a random `max_cells` of them."""
        self.require_counts()
        most = self.design.max_cells
        if most is None or self.whole.n_obs <= most:
            return part_of(self.whole, in_memory=True) if is_on_disk(self.whole) else self.whole
        chosen = at_most(most, self.whole.n_obs, self.stream("max_cells"), shuffles=False)
        return apply_qc(part_of(self.whole, chosen, in_memory=True))

    def require_counts(self) -> None:
        if UNAVAILABLE in self.whole.uns:
            raise NotApplicable(self.whole.uns[UNAVAILABLE])

    def other(self, setting: str) -> "Source | None":
        """The data set that a setting such as `knockdown_dataset` names, if the run has it."""
        return self.others[setting]() if setting in self.others else None

    def stream(self, *purpose: str | int) -> np.random.Generator:
        return random_stream(self.seed, *purpose)

    def once(self, name: str, make: Callable[[], Shared]) -> Shared:
        """Make what several suites need only the first time."""
        if name not in self._shared:
            self._shared[name] = make()
        return self._shared[name]

    def labels(self, role: str) -> pd.Series:
        """The `group`, `sample` or `batch` of each cell as text, "" where it has none."""
        if not (column := getattr(self.dataset, role)):
            raise NotApplicable(f"the data set has no {role} column")
        return joint_labels(self.data.obs, [column] if isinstance(column, str) else column)

    def one_type(self) -> Bools:
        """The `homogeneous` group, or else the largest group, or else all cells."""
        if not self.dataset.group:
            return np.ones(self.data.n_obs, dtype=bool)
        chosen = self.dataset.homogeneous
        chosen = self.groups_by_size()[0] if chosen is None else chosen
        return has_label(self.data.obs, self.dataset.group, [chosen])

    def groups_by_size(self) -> list[str]:
        sizes = self.labels("group").value_counts().drop(list(NO_LABEL), errors="ignore")
        if sizes.empty:
            raise NotApplicable("no cell has a group label")
        return sorted(sizes.index, key=lambda group: (-sizes[group], group))

    def contrast(self) -> tuple[str, str]:
        """The case and the reference group: as defined, or else the two largest."""
        named = self.dataset.contrast or self.groups_by_size()[1::-1]
        if len(named) < 2:
            raise NotApplicable("the data set has only one group")
        groups = set(self.labels("group"))
        return label_among(named[0], groups), label_among(named[1], groups)

    @property
    def is_simulated(self) -> bool:
        return self.dataset.simulator is not None

    def redraw(self, replicate: int, **overrides: Any) -> AnnData:
        """An independent draw of a simulated data set, after its QC."""
        if not self.is_simulated:
            raise NotApplicable("this needs a simulated data set, whose truth is known")
        rng = self.stream("redraw", replicate)
        return prepare(simulate(self.dataset, rng, **overrides), self.dataset, rng)
