"""Within one cell type, what do depth and a few genes still decide? (PFlog, Fig. 1)"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import entr

from scnormbench.arrays import Bools, Floats, Ints
from scnormbench.association.interface import Comparison
from scnormbench.association.registry import find_test
from scnormbench.designs.case import Case
from scnormbench.designs.depth_strata import CONTRASTS, mark_depth_strata
from scnormbench.designs.shared import observed
from scnormbench.designs.source import Source
from scnormbench.designs.subsets import at_most
from scnormbench.matrix.values import Values, spans
from scnormbench.plotting import panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.controls import RAW_COUNTS, SHUFFLED
from scnormbench.scoring.loadings import first_component
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.suite import Suite
from scnormbench.scoring.tally import Tally
from scnormbench.scoring.trial import Outcome, Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The authors halve a two-sided p-value and compare it with 0.01 after Bonferroni's correction.
FAMILY_LEVEL = 0.02
TESTS = {"welch": "Welch's test", "wilcoxon": "rank test"}
FALSE_DE = {
    (contrast, test): f"false_de_{contrast}_{test}" for contrast, test in product(CONTRASTS, TESTS)
}


@dataclass(frozen=True)
class Settings:
    stratum_cells: int = 500
    agreement_cells: int = 500

    def __post_init__(self) -> None:
        require_at_least("cell_type", self, stratum_cells=5, agreement_cells=3)


def depth_strata(source: Source, settings: Settings) -> Iterator[Case]:
    case = observed(source)
    mark_depth_strata(case, settings.stratum_cells)
    yield case


def measure(trial: Trial, tally: Tally) -> None:
    outcome = trial.outcome
    one_type = np.flatnonzero(outcome.obs("one_type"))
    weights = np.abs(first_component(outcome.result.subset(one_type).adjusted_values()).loadings)
    tally.add_statistic("pc1_entropy", lambda genes: entropy(weights[genes]), len(weights))

    rng = trial.stream("agreement")
    cells = one_type[at_most(trial.settings.agreement_cells, len(one_type), rng)]
    pairs = rank_agreement(outcome.result.values, cells, rng)
    tally.add_statistic(
        "rank_agreement", lambda kept: float(np.nanmean(pairs[kept][:, kept])), len(pairs)
    )
    for contrast in CONTRASTS:
        _count_false_de(outcome, contrast, tally)


def entropy(weights: Floats) -> float:
    """1 if all weights are equal, 0 if one gene has them all."""
    return float(entr(weights / (weights.sum() or 1)).sum() / np.log(len(weights)))


def rank_agreement(values: Values, cells: Ints, rng: np.random.Generator) -> Floats:
    """|Spearman| of each pair of cells, with ties broken by one random order of the genes."""
    n_genes = values.shape[1]
    order, ranks = rng.permutation(n_genes), np.empty((len(cells), n_genes))
    places = np.arange(n_genes) - (n_genes - 1) / 2
    for span in spans(len(cells), n_genes):
        ascending = np.argsort(values.block(cells[span])[:, order], axis=1, kind="stable")
        np.put_along_axis(ranks[span], ascending, places, axis=1)
    pairs = np.abs(ranks @ ranks.T) / (places @ places)
    np.fill_diagonal(pairs, np.nan)
    return pairs


def _count_false_de(outcome: Outcome, contrast: str, tally: Tally) -> None:
    cells = np.flatnonzero(outcome.obs("deepest") | outcome.obs(contrast))
    genes = outcome.genes[outcome.var(contrast)]
    tally.add("tested_genes", len(genes), contrast)
    for test in TESTS:
        if len(genes) == 0:
            tally.add(FALSE_DE[contrast, test], np.nan)
            continue
        groups = outcome.obs("deepest")[cells, None]
        comparison = Comparison(outcome.result.subset(cells, genes), groups, np.arange(len(genes)))
        called = find_test(test).run(comparison).p[0] * len(genes) < FAMILY_LEVEL

        def count(kept: Bools, called: Bools = called) -> float:
            return float(called[kept].sum() * len(called) / kept.sum())

        tally.add_statistic(FALSE_DE[contrast, test], count, len(genes))


def draw(figure: "Figure", sheet: Sheet) -> None:
    height = panels.list_height(sheet)
    spread, false_de, agreement = panels.sections(
        figure,
        ("How evenly the genes contribute to PC1", height),
        ("Genes called between the deepest cells and shallower ones", height + 0.2),
        ("Agreement of gene ranks between cells", height),
    )
    panels.dot_panels(spread, sheet, [("", "pc1_entropy", {})])
    columns = [
        (f"Against the {contrast}, {TESTS[test]}", metric, dict[str, str]())
        for (contrast, test), metric in FALSE_DE.items()
    ]
    panels.dot_panels(false_de, sheet, columns)
    panels.dot_panels(agreement, sheet, [("", "rank_agreement", {})])


SUITE = Suite(
    title="Within one cell type",
    paper="PFlog",
    question="Among cells of one type, how many genes differ between deep and shallow cells, do "
    "a few genes make up the first principal component (PC1), and do the cells rank genes alike?",
    reading="Few genes called is good, though deep and shallow cells can differ in biology too. "
    "A high entropy means that no few genes dominate PC1, which is also so when PC1 is depth.",
    conditions={"observed": depth_strata},
    measure=measure,
    settings=Settings,
    metrics=(
        Metric(
            "pc1_entropy",
            "Entropy of PC1's loadings",
            "Entropy of the absolute loadings, as a share of its maximum.",
            1,
            (0, 1),
        ),
        *(
            Metric(
                metric,
                "Genes called",
                f"Genes that differ between the deepest cells and the {contrast} ({TESTS[test]}, "
                f"Bonferroni level {FAMILY_LEVEL}).",
                0,
                (0, np.inf),
            )
            for (contrast, test), metric in FALSE_DE.items()
        ),
        Metric(
            "rank_agreement",
            "Mean |ρ| between cells",
            "Mean absolute rank correlation of pairs of cells, ties broken alike in all.",
            1,
            (0, 1),
        ),
        Metric("tested_genes", "Genes tested", "Genes tested in each contrast.", None),
    ),
    headlines=tuple(("observed", FALSE_DE[contrast, "welch"]) for contrast in CONTRASTS),
    positive=SHUFFLED,
    negative=RAW_COUNTS,
    draw=draw,
)
