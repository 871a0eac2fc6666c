"""Scoring a shortlisted pair again, at full size and on new draws.

Small biases grow with the number of cells. And a pair that calls too much has the most power, so
it comes first whenever it passes the shortlist by luck.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from scnormbench.advice.gate import Candidate, candidates
from scnormbench.advice.running import Runner
from scnormbench.association.registry import find_test
from scnormbench.designs.case import Case
from scnormbench.designs.source import Source
from scnormbench.scoring.engine import score_condition
from scnormbench.scoring.scorecard import KEY_COLUMNS, Scorecard
from scnormbench.scoring.trial import Cost, Outcome
from scnormbench.suites import find_suite

FEWEST_REPLICATES, MOST_REPLICATES = 3, 12
# Cells × genes over all replicates: what one pair can be scored on in well under a minute.
AFFORDABLE_ENTRIES = 200_000_000


def affordable_replicates(n_cells: int, n_genes: int) -> int:
    """Faults in the tail are rare events, which show only in many draws."""
    affordable = AFFORDABLE_ENTRIES // max(1, n_cells * n_genes)
    return min(max(affordable, FEWEST_REPLICATES), MOST_REPLICATES)


class Confirmer:
    """`source` and `settings` give the suite's only condition at full size."""

    def __init__(
        self, suite: str, source: Source, settings: Mapping[str, Any], run: Runner
    ) -> None:
        self._suite, self._source, self._run = find_suite(suite), source, run
        self._settings = self._suite.settings(**settings)
        ((self._condition, self._design),) = self._suite.conditions.items()
        self._latest: dict[str, list[Outcome]] = {}

    @cached_property
    def _cases(self) -> list[Case]:
        cases = [
            case for case in self._design(self._source, self._settings) if isinstance(case, Case)
        ]
        return [case.without_empty_cells() for case in cases]

    def __call__(self, pair: Candidate) -> Candidate | None:
        """None if the pair cannot be scored at this size."""
        card = Scorecard()
        key = dict.fromkeys(KEY_COLUMNS, "") | {"method": pair.method, "condition": self._condition}
        trials = self._trials(pair.method)
        score_condition(
            card,
            key,
            self._suite,
            trials,
            [find_test(pair.test)],
            self._settings,
            self._source.seed,
        )
        cells = self._cases[0].counts.n_obs
        return next(
            iter(candidates(card.tables()["replicates"], cells, [pair.method], [pair.test])), None
        )

    def _trials(self, method: str) -> Iterator[tuple[Outcome]]:
        # The next pair often differs only in its test.
        if method not in self._latest:
            results = ((self._run(method, case.counts), case.truth) for case in self._cases)
            self._latest = {
                method: [Outcome.align(r, truth, r.counts, Cost()) for r, truth in results]
            }
        yield from ((outcome,) for outcome in self._latest[method])
