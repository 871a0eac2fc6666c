"""The user's own comparison, run with a chosen pair."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.advice.recommendation import USUAL_METHOD
from scnormbench.advice.running import Normalize
from scnormbench.association.api import de
from scnormbench.association.registry import find_test
from scnormbench.designs.contrasts import Part, batches_in, slopes_in
from scnormbench.errors import MethodFailed, NotApplicable
from scnormbench.matrix.parts import part_of
from scnormbench.metrics.calibration import LEVEL

COLUMNS = ["contrast", "gene", "logfc", "p", "q", "method", "test"]
COLUMNS += ["z", "mean", "detected_case", "detected_reference", "subset", "higher_in"]
COMPARED_PAIRS = 4


@dataclass(frozen=True, eq=False)
class Delivery:
    """`genes` are one part's rows of `de.tsv`. `refused` gives the reason for each missing case.

    `usual` has the genes that the usual recipe calls, if it was run.
    """

    genes: pd.DataFrame
    refused: dict[str, str] = field(default_factory=dict)
    usual: pd.DataFrame | None = None

    @classmethod
    def nothing(cls, part: Part, why: str) -> "Delivery":
        return cls(pd.DataFrame(columns=COLUMNS), dict.fromkeys(part.cases, why))


def calls(genes: pd.DataFrame, contrast: str) -> set[tuple[str, bool]]:
    """Each called gene, with its direction."""
    called = genes[(genes["contrast"] == contrast) & (genes["q"] <= LEVEL)]
    return set(zip(called["gene"], called["logfc"] > 0, strict=True))


@dataclass(frozen=True, eq=False)
class Comparer:
    data: AnnData
    part: Part
    normalize: Normalize

    @cached_property
    def _counts(self) -> AnnData:
        return part_of(self.data, self.part.cells, self.part.genes)

    def genes(self, method: str, test: str, cases: Sequence[str] = ()) -> Delivery:
        """The genes that the test takes, strongest first. Raises if it refuses every case."""
        part = self.part
        result = self.normalize(method, self._counts)
        kept = part.labels.index.get_indexer(result.counts.obs.index)
        labels, is_trend = part.labels.iloc[kept], part.trend is not None
        batch, slopes = (labels[roles(labels)] for roles in (batches_in, slopes_in))
        sample = labels.get("sample") if find_test(test).by_sample else None
        tables, refused = [], {}
        for case in cases or part.cases:
            given = labels["trend"] if is_trend else part.in_case(case)[kept]
            try:
                table = de(
                    result,
                    given,
                    test,
                    batch=batch,
                    covariates=slopes,
                    sample=sample,
                    trend=is_trend,
                )
            except NotApplicable as reason:
                refused[case] = str(reason)
                continue
            table = table[table["tested"]].sort_values("z", key=lambda z: -z.abs(), kind="stable")
            sides = np.select([table["logfc"] > 0, table["logfc"] < 0], part.sides(case), "")
            tables.append(table.reset_index().assign(contrast=part.title(case), higher_in=sides))
        if not tables:
            raise NotApplicable(next(iter(refused.values())))
        genes = pd.concat(tables, ignore_index=True)
        return Delivery(
            genes.assign(method=method, test=test, subset=part.subset)[COLUMNS], refused
        )

    def deliver(self, method: str, test: str, candidates: Collection[str]) -> Delivery:
        """With what the usual recipe calls, if its method is among the `candidates`."""
        delivery, labels = self.genes(method, test), self.part.labels
        is_plain = not (batches_in(labels) or slopes_in(labels) or "trend" in labels)
        if USUAL_METHOD in candidates:
            with suppress(NotApplicable, MethodFailed):
                usual = self.genes(USUAL_METHOD, "wilcoxon" if is_plain else "linear").genes
                return replace(delivery, usual=usual[usual["q"] <= LEVEL])
        return delivery

    def agreement(self, pairs: Sequence[tuple[str, str]], delivery: Delivery) -> pd.DataFrame:
        """For each two leading pairs, the genes that both call in the first delivered contrast."""
        case = next(case for case in self.part.cases if case not in delivery.refused)
        called = {" with ".join(pairs[0]): calls(delivery.genes, title := self.part.title(case))}
        # Each test's best pair first: pairs that share a test agree by construction.
        tests = [test for _, test in pairs]
        by_variety = sorted(range(1, len(pairs)), key=lambda rank: tests[rank] in tests[:rank])
        for pair in [pairs[rank] for rank in by_variety[: COMPARED_PAIRS - 1]]:
            with suppress(NotApplicable, MethodFailed):
                called[" with ".join(pair)] = calls(self.genes(*pair, [case]).genes, title)
        rows = [
            (
                first,
                second,
                len(called[first] & called[second]),
                len(called[first] | called[second]),
            )
            for first, second in product(called, repeat=2)
        ]
        table = pd.DataFrame(rows, columns=["first", "second", "both", "either"])
        return table.assign(subset=self.part.subset, contrast=title)
