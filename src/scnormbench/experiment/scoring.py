"""Putting one method, or the controls, through a suite."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import Any

from scnormbench.association.interface import GroupTest
from scnormbench.errors import MethodFailed, NotApplicable
from scnormbench.experiment.metric import COVERAGE
from scnormbench.experiment.names import NEGATIVE, NONE, POSITIVE, SURVEY
from scnormbench.experiment.scorecard import Scorecard
from scnormbench.experiment.source import Source
from scnormbench.experiment.store import StoredCase, read_trials
from scnormbench.experiment.suite import OBSERVED, ConfiguredSuite, Control, Suite
from scnormbench.experiment.trial import Cost, Outcome, Trial
from scnormbench.matrix.counts import Counts, as_counts
from scnormbench.methods.runs import RUNS_FILE, read_runs
from scnormbench.methods.storage import case_file, load_result, open_case
from scnormbench.models import Model
from scnormbench.seeds import random_stream

# The folder of each family of cases, or of a method's results on them.
Folders = Mapping[str, Path]


class Labels(Model):
    """The columns of the scores that a job is told, as it cannot find them in its files."""

    dataset: str
    data: str
    method: str = NONE


def by_family(folders: Iterable[Path]) -> Folders:
    return {folder.name: folder for folder in folders}


def score_method(
    configured: ConfiguredSuite, cases: Folders, results: Folders, labels: Labels, seed: int
) -> Scorecard:
    runs = {family: read_runs(folder / RUNS_FILE) for family, folder in results.items()}

    def outcome(case: StoredCase, counts: Counts) -> Outcome:
        run = runs[case.family][case.name]
        run.require_result()
        with (results[case.family] / f"{case.name}.pickle").open("rb") as file:
            result = load_result(file, counts)
        # Most suites read a result many times over.
        if not (configured.suite.reads_cells_once and result.values.on_disk):
            result = replace(result, values=result.values.loaded())
        return Outcome.align(result, case.truth, counts, Cost(run.method_seconds, run.peak_mb))

    card = Scorecard()
    _score_suite(card, configured, cases, outcome, dict(labels), seed)
    return card


def score_controls(
    configured: ConfiguredSuite,
    cases: Folders,
    source: Callable[[], Source],
    labels: Labels,
    seed: int,
) -> Scorecard:
    """The two controls, and what the suite measures of the data alone."""
    card, suite = Scorecard(), configured.suite

    def outcome(name: str, control: Control, case: StoredCase, counts: Counts) -> Outcome:
        result = control.build(counts, case.truth, random_stream(seed, name, case.name))
        return Outcome.align(result, case.truth, counts, Cost())

    for name, control in ((POSITIVE, suite.positive), (NEGATIVE, suite.negative)):
        key = dict(labels) | {"method": name}
        _score_suite(card, configured, cases, partial(outcome, name, control), key, seed)
    if suite.survey is not None:
        key = dict(labels) | {"suite": configured.name, "condition": SURVEY, "test": NONE}
        try:
            suite.survey(source(), configured.settings, tally := suite.tally())
            card.record(key, suite, tally)
        except NotApplicable as reason:
            card.record_unscored(key, suite, "not_applicable", str(reason))
    return card


def _score_suite(
    card: Scorecard,
    configured: ConfiguredSuite,
    cases: Folders,
    outcome: Callable[[StoredCase, Counts], Outcome],
    labels: Mapping[str, str],
    seed: int,
) -> None:
    @lru_cache(1)
    def counts(family: str, name: str) -> Counts:
        return as_counts(open_case(case_file(cases[family], name)))

    observed: list[Outcome] = []

    def outcome_of(case: StoredCase) -> Outcome:
        """With `reads_cells_once`, the conditions get one result, and so can share its fits."""
        is_kept = configured.suite.reads_cells_once and case.family == OBSERVED
        if is_kept and observed:
            return Outcome.align(
                observed[0].result, case.truth, observed[0].counts, observed[0].cost
            )
        made = outcome(case, counts(case.family, case.name))
        observed.extend([made] * is_kept)
        return made

    for condition in configured.conditions:
        trials = (
            tuple(map(outcome_of, trial))
            for trial in read_trials(cases, configured.name, condition)
        )
        key = {**labels, "suite": configured.name, "condition": condition}
        tests: Sequence[GroupTest | None] = configured.tests or (None,)
        score_condition(card, key, configured.suite, trials, tests, configured.settings, seed)


def score_condition(
    card: Scorecard,
    key: Mapping[str, str],
    suite: Suite,
    trials: Iterable[tuple[Outcome, ...]],
    tests: Sequence[GroupTest | None],
    settings: Any,
    seed: int,
) -> None:
    """Record scores for each test. `trials` may raise what the method did on one of the cases.

    A score needs every replicate: pooling only those that worked would flatter the method.
    """
    tallies = {test: suite.tally() for test in tests}
    # Statuses and messages only: an exception would keep the frames, and so the matrices, alive.
    problems: dict[GroupTest | None, tuple[str, str]] = {}
    replicates = count()

    def measure(outcomes: tuple[Outcome, ...]) -> bool:
        """Whether any test is left."""
        replicate = next(replicates)
        if not suite.takes_pair_tests:
            outcomes[0].result.require_normalization()
        for test in [test for test in tests if test not in problems]:
            trial = Trial(outcomes, key["condition"], replicate, test, settings, seed)
            try:
                suite.measure(trial, tallies[test])
            except (NotApplicable, MethodFailed) as problem:
                problems[test] = _verdict(problem)
            tallies[test].add(COVERAGE.name, min(outcome.coverage for outcome in outcomes))
        return len(problems) < len(tests)

    try:
        # Unlike a loop, this lets go of each replicate before it loads the next.
        all(map(measure, trials))
    except (NotApplicable, MethodFailed) as problem:
        problems = dict.fromkeys(tests, _verdict(problem))
    for test, tally in tallies.items():
        row_key = {**key, "test": test.name if test else NONE}
        if test in problems:
            card.record_unscored(row_key, suite, *problems[test])
        else:
            card.record(row_key, suite, tally)


def _verdict(problem: Exception) -> tuple[str, str]:
    return "failed" if isinstance(problem, MethodFailed) else "not_applicable", str(problem)
