"""The advice of a run of the workflow, for every goal, from the tables of its suites."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from anndata import AnnData

from scnormbench.advice import recipes
from scnormbench.advice.confirmation import STEP, Trials
from scnormbench.advice.de import Adviser, DeAdvice, Progress
from scnormbench.advice.diagnosis import Findings
from scnormbench.advice.gate import Shortlist, candidates
from scnormbench.advice.recommendation import Verdict, for_clustering, gated
from scnormbench.advice.result import Advice
from scnormbench.advice.running import Normalize
from scnormbench.association.registry import find_test
from scnormbench.config.plan import ADVICE_SUITE, Plan, PlannedDataset, slug
from scnormbench.designs.contrasts import read_study
from scnormbench.experiment.case import Case
from scnormbench.experiment.source import Source
from scnormbench.progress import progress
from scnormbench.ranking.standings import standings
from scnormbench.reading.backed import open_counts
from scnormbench.report.results import Results
from scnormbench.tables import read_table

COEXPRESSION_SUITE, CLUSTERING_SUITE = "null_coexpression", "knn"
# The null of co-expression is dense, and is held in memory.
MOST_SIMULATED_CELLS = 100_000


def planned_adviser(
    plan: Plan, data: AnnData, normalize: Normalize, cores: int, shows: Progress = progress
) -> Adviser:
    """For the plan's only data set, whose counts after QC are `data`."""
    (dataset,) = plan.datasets.values()
    suite, study = dataset.suites[ADVICE_SUITE], read_study(data, dataset.definition)
    return Adviser(
        *(data, study, plan.method_names, suite.tests, normalize, plan.config.seed),
        settings=suite.configured().settings,
        max_cells=dataset.design.max_cells,
        cores=cores,
        progress=shows,
    )


@dataclass(frozen=True, eq=False)
class RunAdvice:
    """`counts` is the file of the plan's only data set, and `runs` is `runs.tsv`."""

    plan: Plan
    counts: Path
    results: Results
    runs: Path
    normalize: Normalize
    cores: int = 1

    @property
    def dataset(self) -> PlannedDataset:
        return next(iter(self.plan.datasets.values()))

    @cached_property
    def adviser(self) -> Adviser:
        return planned_adviser(self.plan, open_counts(self.counts), self.normalize, self.cores)

    def advice(self, findings: Findings) -> Advice:
        adviser, others, shortlists = self.adviser, [], {}
        for_de = adviser.advise(self._shortlist(ADVICE_SUITE, adviser.shortlist_cells))
        if COEXPRESSION_SUITE in self.dataset.suites:
            shortlist = self._shortlist(COEXPRESSION_SUITE, self.dataset.design.null_cells)
            shortlists["coexpression"] = shortlist.pairs
            others.append(self._coexpression(shortlist))
        if CLUSTERING_SUITE in self.dataset.suites:
            others.append(self._clustering())
        methods = {method.name: method for method in self.plan.methods.values()}
        code = self._recipes(for_de, others)
        return Advice(
            adviser.data, adviser.study, methods, findings, for_de, others, shortlists, code
        )

    def _recipes(self, for_de: DeAdvice, others: list[Verdict]) -> dict[str, str]:
        """By title, the code that repeats the largest comparison and each other recommendation."""
        code, definition = {}, self.dataset.definition
        delivered = [
            (part, case, answer.verdict.pairs[0])
            for part, answer in for_de.answers.items()
            for case in part.cases
            if case not in answer.delivery.refused
        ]
        for part, case, (method, test) in delivered[:1]:
            # Only the run's own sample gives the same table, but any method takes all the cells.
            reading, obs = self._reading("max_cells"), self.adviser.data.obs
            title = part.title(case) + f" in {part.subset}," * bool(definition.by)
            code[f"{title} in Python"] = recipes.python_lines(
                obs, part, case, definition, reading, *self._callable_as(method), test
            )
        for verdict in others:
            for method, _ in verdict.pairs[:1]:
                command = recipes.normalize_command(self._reading(), *self._callable_as(method))
                code[f"The normalized matrix for {verdict.goal}"] = command
        return code

    def _shortlist(self, suite: str, cells: int) -> Shortlist:
        rows = self.results.replicates[self.results.replicates["suite"] == suite]
        tests = [find_test(test).name for test in self.dataset.suites[suite].tests]
        pairs = candidates(rows, cells, self.plan.method_names, tests)
        return Shortlist(pairs, self.results.why_unscored(suite, [self.dataset.name]))

    def _coexpression(self, shortlist: Shortlist) -> Verdict:
        design, n_cells = (
            self.dataset.design,
            min(len(self.adviser.study.labels), MOST_SIMULATED_CELLS),
        )
        if not shortlist.pairs:
            return Verdict.unscored("coexpression", shortlist.why_empty)
        if design.null_cells >= n_cells:
            return gated("coexpression", shortlist.pairs, None)
        whole = design.model_copy(
            update={"max_cells": None, "null_cells": n_cells, "replicates": STEP}
        )
        # Another seed, so that the luck that put a pair first is not repeated.
        source = Source(
            self.adviser.data, self.dataset.definition, whole, self.plan.config.seed + 1
        )
        configured = self.dataset.suites[COEXPRESSION_SUITE].configured()
        (make,) = configured.suite.conditions.values()

        def draw(number: int) -> Case:
            cases = source.once("confirmation", lambda: list(make(source, configured.settings)))
            return [case for case in cases if isinstance(case, Case)][number]

        trials = Trials(
            configured.suite, configured.settings, draw, STEP, self.normalize, source.seed
        )
        with trials.confirming(self.adviser.affordable_cores(n_cells), STEP) as confirm:
            return gated("coexpression", shortlist.pairs, confirm)

    def _clustering(self) -> Verdict:
        scores, replicates = (
            table[table["suite"] == CLUSTERING_SUITE]
            for table in (self.results.scores, self.results.replicates)
        )
        table = standings(scores, replicates, read_table(self.runs), "")
        settings = self.dataset.suites[CLUSTERING_SUITE].configured().settings
        return for_clustering(table, self.plan.method_names, settings.neighbours)

    def _callable_as(self, name: str) -> tuple[str, dict[str, Any]]:
        method = self.plan.methods[slug(name)]
        declaration = method.declaration
        script = declaration.name if declaration.is_built_in else str(declaration.script)
        return script, method.parameters

    def _reading(self, *more_choices: str) -> dict[str, Any]:
        """The user's own file, unless the run chose among its cells or genes."""
        entry = self.dataset.definition.model_dump(mode="json", exclude_defaults=True)
        keys = ["path", "cells", "orientation", "layer", "assume_counts"]
        if "path" not in entry or entry.keys() & {"qc", "subset", "max_genes", *more_choices}:
            entry, keys = entry | {"path": str(self.counts.absolute())}, ["path", "assume_counts"]
        return {key: entry[key] for key in keys if key in entry}
