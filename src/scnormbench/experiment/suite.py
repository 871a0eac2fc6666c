"""The parts of a suite."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from anndata import AnnData

from scnormbench.association.interface import GroupTest
from scnormbench.errors import InputError
from scnormbench.experiment.case import Case
from scnormbench.experiment.metric import Metric
from scnormbench.experiment.source import Source
from scnormbench.experiment.tally import Tally
from scnormbench.experiment.trial import Trial
from scnormbench.matrix.counts import Counts
from scnormbench.methods.result import Normalized

# The data set as it is, and the replicates of its synthetic null; see `designs.shared`.
OBSERVED, SYNTHETIC_NULL = SHARED_FAMILIES = ("observed", "synthetic_null")
# Yields one trial at a time: a case, or the cases that are scored together. Raises NotApplicable
# if the data set lacks what the condition needs.
Condition = Callable[[Source, Any], Iterable[Case | tuple[Case, ...]]]


@dataclass(frozen=True)
class Control:
    """A stand-in for a method that may see the truth. It is scored exactly as methods are."""

    description: str
    build: Callable[[Counts, AnnData, np.random.Generator], Normalized]


@dataclass(frozen=True)
class NoSettings:
    pass


@dataclass(frozen=True, kw_only=True)
class Suite:
    """One experiment. Its name is its module's.

    - `question` and `reading` tell a biologist what is measured and how to read the figure.
    - `settings` is a dataclass whose fields all have defaults; the config may change them.
    - `tests` is True for all configured tests, the names of those that suit, or () for none.
    - `headlines` are the (condition, metric) pairs by which methods are compared. Raw counts,
      noise and depth must not win them. `paper_scores` are those that its paper judges by,
      although one of these does win them; only the figure across the papers shows them.
    - `truth` says what its cases' truths hold, as `"obs.side": "its meaning"`. Every truth also
      has `var.detection` and `var.bin`.
    - `shares` names the conditions whose cases are all of one of the `SHARED_FAMILIES`, which a
      method normalizes once for all suites. In those of `adds_cases`, only a trial's first is.
    - `reads_cells_once` leaves a large result on disk, for a `measure` that makes one pass by cell.
      Its conditions on the observed cells then get one and the same result.
    - `takes_pair_tests` admits methods that are a test of co-expression and no normalization.
    - `survey` measures what depends on the data alone, once for each data set.
    """

    title: str
    paper: str
    question: str
    reading: str
    conditions: Mapping[str, Condition]
    measure: Callable[[Trial, Any], None]
    metrics: tuple[Metric, ...]
    headlines: tuple[tuple[str, str], ...] = ()
    paper_scores: tuple[tuple[str, str], ...] = ()
    positive: Control
    negative: Control
    truth: Mapping[str, str] = field(default_factory=dict)
    shares: Mapping[str, str] = field(default_factory=dict)
    adds_cases: tuple[str, ...] = ()
    reads_cells_once: bool = False
    settings: type = NoSettings
    tests: bool | tuple[str, ...] = ()
    takes_pair_tests: bool = False
    tally: Callable[[], Tally] = field(default=Tally)
    survey: Callable[[Source, Any, Tally], None] | None = None

    def __post_init__(self) -> None:
        names = [metric.name for metric in self.metrics]
        for condition, name in (*self.headlines, *self.paper_scores):
            if condition not in self.conditions or name not in names:
                raise InputError(f"the headline {condition, name} names no condition or no metric")

    def metric(self, name: str) -> Metric:
        return next(metric for metric in self.metrics if metric.name == name)

    def takes(self, test: str) -> bool:
        return self.tests is True or test in (self.tests or ())


@dataclass(frozen=True)
class ConfiguredSuite:
    """A suite with its settings, and the conditions and tests that a run has chosen."""

    name: str
    suite: Suite
    settings: Any
    conditions: Sequence[str]
    tests: Sequence[GroupTest]

    def trials(self, condition: str, source: Source) -> Iterator[list[Case]]:
        """The cases of each trial, without empty cells."""
        source.require_counts()
        declared = {*self.suite.truth, "var.detection", "var.bin"}
        for trial in self.suite.conditions[condition](source, self.settings):
            cases = [trial] if isinstance(trial, Case) else trial
            if stray := {slot for case in cases for slot in case.slots} - declared:
                raise InputError(f"the suite {self.name} does not declare the truth {min(stray)}")
            yield [case.without_empty_cells() for case in cases]


def require_at_least(suite: str, settings: Any, **least: float) -> None:
    for name, floor in least.items():
        if not (value := getattr(settings, name)) >= floor:
            raise InputError(f"setting {name!r} of {suite} must be at least {floor}, not {value}")


def file_settings(settings: Mapping[str, Any]) -> list[str]:
    """The keys of a suite's settings that name a user's file."""
    return [key for key, value in settings.items() if key.endswith("_file") and value]


def dataset_settings(settings: Mapping[str, Any]) -> list[str]:
    """The keys of a suite's settings that name another data set, for `Source.other`."""
    return [key for key, value in settings.items() if key.endswith("_dataset") and value]
