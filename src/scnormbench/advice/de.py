"""Advice on differential expression, from counts to genes. The command and Python both call it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
from anndata import AnnData

from scnormbench.advice import reasons
from scnormbench.advice.confirmation import Trials, affordable_draws
from scnormbench.advice.delivery import Comparer, Delivery
from scnormbench.advice.gate import Candidate, Shortlist, candidates
from scnormbench.advice.recommendation import Queue, Recommendation, Verdict, gated
from scnormbench.advice.running import Normalize, Workers
from scnormbench.association.group_sums import n_stored
from scnormbench.association.registry import find_test
from scnormbench.designs.contrasts import Part, Study
from scnormbench.errors import InputError, MethodFailed, NotApplicable
from scnormbench.matrix.parts import rows_of
from scnormbench.metrics.calibration import LEVEL
from scnormbench.progress import progress
from scnormbench.suites.own_de import SUITE
from scnormbench.suites.own_de.cases import Draws, Nulls, Settings, shortlist_draws

GOAL = "de"
SHORTLIST_CELLS = 1500
# Fewer have so few splits that a test of cells could pass, or one of samples fail, by luck.
ENOUGH_SAMPLES = 6
# For where nothing can be benchmarked: it holds even if many genes move one way.
SAFEST_TEST = "pseudobulk_stable"
# Each worker holds draws of its own, so this many non-zero counts are shared out among them.
WORKERS_COUNTS = 200_000_000

Progress = Callable[[Sequence[Any], str], Iterable[Any]]


@dataclass(frozen=True, eq=False)
class Answer:
    verdict: Verdict
    delivery: Delivery


@dataclass(frozen=True, eq=False)
class DeAdvice:
    """`answers` has one for each part of the study that could be tried, the largest first."""

    shortlist: Shortlist
    answers: dict[Part, Answer]


@dataclass(frozen=True, eq=False)
class Adviser:
    """Scores every pair on nulls of `data`, confirms the best on each part, and runs the study.

    `data` holds counts without empty cells. `methods` and `tests` are simplest first, and
    `normalize` calls a method by name. The answer does not depend on `cores`.
    """

    data: AnnData
    study: Study
    methods: Sequence[str]
    tests: Sequence[str]
    normalize: Normalize
    seed: int = 1
    settings: Settings = Settings()  # noqa: RUF009 - it is frozen
    max_cells: int | None = SHORTLIST_CELLS
    cores: int = 1
    progress: Progress = progress

    def advise(self, scored: Shortlist | None = None) -> DeAdvice:
        """`scored` is the shortlist, if the suite `own_de` has made it with this seed."""
        if self.study.dataset.trend and not self._eligible():
            raise InputError("none of the tests can test a trend; add linear or pseudobulk")
        shortlist, parts = scored or self._shortlist(), self.study.testable
        cores = self.affordable_cores(len(parts[0].labels))
        # The cores go to the parts, or else to the draws of the only one.
        across, within = (1, cores) if len(parts) == 1 else (min(cores, len(parts)), 1)
        with Workers[int, Answer](
            lambda n: self._answer(parts[n], shortlist, within), across
        ) as workers:
            answers = workers.map(range(len(parts)))
            shown = self.progress(parts, "Confirming the advice and testing your groups")
            return DeAdvice(shortlist, dict(zip(shown, answers, strict=True)))

    def affordable_cores(self, n_cells: int) -> int:
        counts = n_stored(rows_of(self.data)) * n_cells / self.data.n_obs
        return max(1, min(self.cores, int(WORKERS_COUNTS // counts)))

    @property
    def shortlist_cells(self) -> int:
        most = len(self.study.testable[0].labels)
        return min(self.max_cells or most, most)

    def _shortlist(self) -> Shortlist:
        try:
            draw = shortlist_draws(self.data, self.study, self.settings, self.max_cells, self.seed)
        except NotApplicable as reason:
            return Shortlist([], str(reason))
        numbers = range(self.settings.replicates)
        trials = Trials(SUITE, self.settings, draw, len(numbers), self.normalize, self.seed)
        with Workers(
            partial(trials.score, tests=self.tests, numbers=numbers), self.cores
        ) as workers:
            shown = self.progress(self.methods, "Trying each method on your cells")
            scored = [tables for _, tables in zip(shown, workers.map(self.methods), strict=True)]
        replicates, refusals = (
            pd.concat([tables[name] for tables in scored if len(tables[name])] or [scored[0][name]])
            for name in ("replicates", "reasons")
        )
        names = [find_test(test).name for test in self.tests]
        pairs = candidates(replicates, self.shortlist_cells, self.methods, names)
        return Shortlist(pairs, "; ".join(refusals["message"].value_counts().index[:3]))

    def _eligible(self) -> list[str]:
        """To name samples is to ask about a population, which no test of cells describes."""
        dataset = self.study.dataset
        tests = [t for t in map(find_test, self.tests) if t.fits_trends or not dataset.trend]
        of_samples = [test for test in tests if test.by_sample and dataset.sample]
        return [test.name for test in of_samples or tests]

    def _answer(self, part: Part, shortlist: Shortlist, cores: int) -> Answer:
        comparer = Comparer(self.data, part, self.normalize)
        verdict = self._verdict(part, shortlist, comparer, cores)
        if not (verdict.pairs and part.cases):
            return Answer(verdict, Delivery.nothing(part, verdict.rows[0].why))
        try:
            return Answer(verdict, comparer.deliver(*verdict.pairs[0], self.methods))
        except (NotApplicable, MethodFailed) as error:
            why = f"{' with '.join(verdict.pairs[0])} cannot run your comparison: {error}."
            return Answer(replace(verdict, rows=[Recommendation(why)]), Delivery.nothing(part, why))

    def _verdict(self, part: Part, shortlist: Shortlist, comparer: Comparer, cores: int) -> Verdict:
        eligible = self._eligible()
        n_samples = part.labels["sample"].nunique() if "sample" in part.labels else 0
        of_samples = [test for test in eligible if n_samples and find_test(test).by_sample]
        if not any(pair.test in eligible for pair in shortlist.pairs):
            return self._without_a_null(comparer, of_samples, shortlist.why_empty)
        if 0 < n_samples < ENOUGH_SAMPLES and not of_samples:
            return Verdict.unscored(GOAL, f"{n_samples} samples are too few to try a test of cells")
        nulls = Nulls(self.data, part, self.seed)
        n_cells, n_genes = nulls.counts.shape
        whole = replace(self.settings, scored_genes=max(n_genes, self.settings.scored_genes))
        # Other draws, so that the luck that put a pair first is not repeated.
        draws, held = (
            Draws(nulls, whole, purpose="confirmation"),
            affordable_draws(n_cells, n_genes),
        )
        trials = Trials(SUITE, whole, draws, held, self.normalize, self.seed)
        # Under one test of samples the methods hardly differ, and trying them all would be fishing.
        queue = Queue(bool(n_samples) or len(self.study.testable) > 1, bool(of_samples))
        try:
            with trials.confirming(cores) as confirm:
                verdict = gated(GOAL, shortlist.pairs, confirm, eligible, queue)
        except NotApplicable as reason:
            return self._without_a_null(comparer, of_samples, str(reason))
        tried, first = [p for p in verdict.confirmed if p.test in eligible], verdict.rows[0]
        if of_samples and not tried:
            return self._without_a_null(comparer, of_samples, "no pair could be scored on it")
        if of_samples and n_samples < ENOUGH_SAMPLES:
            row = _by_design(tried, n_samples)
        elif verdict.pairs:
            return verdict
        else:
            unrefuted = [pair for pair in tried if of_samples and not pair.fails_clearly]
            row = _by_many_calls(tried, comparer) or _by_design(unrefuted, n_samples)
        return replace(verdict, rows=[replace(row, usual=first.usual)]) if row else verdict

    def _without_a_null(self, comparer: Comparer, of_samples: Sequence[str], why: str) -> Verdict:
        """A test of samples is valid by its design, so it may stand in where it can run."""
        if not (of_samples and comparer.part.cases):
            return Verdict.unscored(GOAL, why)
        test, refusals = SAFEST_TEST if SAFEST_TEST in of_samples else of_samples[0], []
        for method in self.methods:
            try:
                comparer.genes(method, test)
            except (NotApplicable, MethodFailed) as refusal:
                refusals.append(str(refusal))
                continue
            certainty = f"{reasons.WEAK}, as it could not be tried on your cells: {why}."
            row = Recommendation("It takes samples as the replicates.", 1, method, test)
            return Verdict(GOAL, [replace(row, certainty=certainty)])
        why = f"No valid test exists for these samples: {refusals[0]}."
        return Verdict(GOAL, [Recommendation(why)])


def _by_design(tried: Sequence[Candidate], n_samples: int) -> Recommendation | None:
    """The first test of samples that has power and the right rate, or else the nearest to it.

    A few splits of samples fall along a real difference, such as sex, that the real groups need
    not have. Then every test seems to call too much, and more draws only repeat those splits.
    """
    if not (able := [pair for pair in tried if pair.has_power]):
        return None
    nearest = min(able, key=lambda pair: pair.false_positives.mean())
    pair = next((pair for pair in able if pair.has_right_rate), nearest)
    why = f"It takes samples as the replicates. {reasons.evidence(GOAL, pair)}"
    certainty = (
        f"{reasons.WEAK}: {n_samples} samples have too few splits to settle its error rates, "
        "so a gene in which single samples stand out may be called."
    )
    return Recommendation(why, 1, pair.method, pair.test, pair.mean_power, certainty)


def _by_many_calls(tried: Sequence[Candidate], comparer: Comparer) -> Recommendation | None:
    """A pair that just failed far out in the tail. If many genes differ, the cut is not there."""
    for pair in tried if comparer.part.cases else ():
        if pair.is_near_miss and pair.has_right_rate:
            with suppress(NotApplicable, MethodFailed):
                genes = comparer.genes(pair.method, pair.test).genes
                called = (genes["q"] <= LEVEL).groupby(genes["contrast"]).sum().min()
                if called >= pair.calls_needed:
                    certainty = (
                        "The evidence is fair: its smallest p-values are somewhat too small, so it "
                        f"would not do if few genes differed. Here it calls {called}."
                    )
                    why = reasons.evidence(GOAL, pair)
                    return Recommendation(
                        why, 1, pair.method, pair.test, pair.mean_power, certainty
                    )
    return None
