"""Are a screen's regulations reproducible, specific and confirmed? (Normalisr, Fig. 6)"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from anndata import AnnData

from scnormbench.designs.case import Case
from scnormbench.designs.source import Source
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.gene_names import find_genes
from scnormbench.methods.result import Normalized
from scnormbench.plotting import screen_regulation
from scnormbench.scoring import regulation
from scnormbench.scoring.controls import SHUFFLED, TRUE_EXPRESSION
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.screens import KNOCKED_OUT, ScreenSettings, guides_in, screen_case
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.tally import Tally
from scnormbench.scoring.trial import Trial
from scnormbench.screens.result import read_screen
from scnormbench.screens.validation import read_gene_table


@dataclass(frozen=True)
class Settings(ScreenSettings):
    second_screen_file: str = ""
    sceptre_file: str = ""
    knockdown_file: str = ""
    knockdown_gene: str = "DDX3X"


def _case(source: Source, settings: Settings, name: str = "observed") -> Case:
    data = source.data if name == "observed" else source.redraw(0)
    if (guides_in(data, settings).table["gene"] == "").all():
        raise NotApplicable("no guide is aimed at a measured gene")
    case = screen_case(name, data, source, settings)
    if "log_share" in data.layers:
        scored = data.var_names.get_indexer(case.truth.var_names)
        case.truth.layers["log_share"] = data.layers["log_share"][:, scored]
    return case


def two_screens(source: Source, settings: Settings) -> Iterator[Case | tuple[Case, ...]]:
    case = _case(source, settings)
    if settings.second_screen_file:
        second = read_screen(Path(settings.second_screen_file))
        shares_guides = second.guides.index.isin(case.truth.uns["guides"].index).any()
        if not (shares_guides and second.genes.isin(case.truth.var_names).any()):
            raise NotApplicable("second_screen_file shares no guides or no genes with this screen")
        yield case
    elif source.is_simulated:
        yield case, _case(source, settings, "second_screen")
    else:
        raise NotApplicable(
            "this needs second_screen_file: the screen.h5ad that `scnormbench screen` wrote for "
            "another screen with the same guides"
        )


def with_sceptre(source: Source, settings: Settings) -> Iterator[Case]:
    case = _case(source, settings)
    if not settings.sceptre_file:
        raise NotApplicable("this needs sceptre_file: a table with gene and p for each target")
    guides = case.truth.uns["guides"]
    targets = dict(zip(guides["target"], guides["gene"], strict=True))
    table = read_gene_table(Path(settings.sceptre_file), source.data.var, ["p"], targets)
    case.truth.var["other_p"] = table["p"]
    yield case


def with_knockdown(source: Source, settings: Settings) -> Iterator[Case]:
    case, var = _case(source, settings), source.data.var
    if not settings.knockdown_file:
        raise NotApplicable(
            "this needs knockdown_file: a table with gene, logfc and q from a bulk knock-down"
        )
    (gene,) = find_genes(var, [settings.knockdown_gene])
    if gene < 0 or var.index[gene] not in set(case.truth.uns["guides"]["gene"]):
        raise NotApplicable(f"no guide is aimed at {settings.knockdown_gene}; set knockdown_gene")
    table = read_gene_table(Path(settings.knockdown_file), var, ["logfc", "q"])
    case.truth.var["logfc"], case.truth.var["q"] = table["logfc"], table["q"]
    case.truth.uns["knocked_down"] = var.index[gene]
    yield case


def measure(trial: Trial, tally: Tally) -> None:
    {
        "one_screen": regulation.score_one_screen,
        "two_screens": regulation.score_two_screens,
        "sceptre": regulation.score_against_sceptre,
        "knockdown": regulation.score_against_knockdown,
    }[trial.condition](trial, tally)


def _oracle(counts: Counts, truth: AnnData, rng: np.random.Generator) -> Normalized:
    control = TRUE_EXPRESSION if "log_share" in truth.layers else KNOCKED_OUT
    return control.build(counts, truth, rng)


def _share(name: str, label: str, meaning: str, best: float | None = 1) -> Metric:
    return Metric(name, label, meaning, best, (0, 1))


def _count(name: str, label: str, meaning: str) -> Metric:
    return Metric(name, label, meaning, None, (0, np.inf))


SUITE = Suite(
    title="Regulation in a CRISPR screen",
    paper="Normalisr",
    question="Beyond its target, a guide changes the genes that the target regulates, and some by "
    "accident. Which of these effects hold for a second guide, in a second screen, under another "
    "test and in a bulk knock-down?",
    reading="Points on the diagonal agree. A peak of small p-values for TSS guides, and none for "
    "non-targeting ones, is real regulation. Recall and false discoveries need a simulated screen.",
    conditions={
        "one_screen": lambda source, settings: [_case(source, settings)],
        "two_screens": two_screens,
        "sceptre": with_sceptre,
        "knockdown": with_knockdown,
    },
    settings=Settings,
    measure=measure,
    tests=("linear",),
    metrics=(
        _share("repressed", "Targets repressed", "Share of guides with a lower target, q ≤ 0.05."),
        _count("guides", "Guides", "Guides tested against their target."),
        _share("recall", "Recall", "Share of the true effects or regulations that are found."),
        _share("fdr", "False discoveries", "Share of those found that are not true.", 0),
        _share(
            "off_target_rate",
            "Off-target rate",
            "Share of a weaker guide's hits in trans, at q ≤ 0.05, that the stronger one lacks.",
            None,
        ),
        _share("true_off_target_rate", "True off-target rate", "The same from the truth.", None),
        _count("shared_hits", "Shared hits", "Pairs with a Bonferroni p ≤ 0.05 in both screens."),
        _share("same_sign", "Same sign", "Share of the shared hits with one direction."),
        Metric("logfc_r", "Correlation of effects", "Pearson's r, between the two.", 1, (-1, 1)),
        _count("regulations", "Regulations", "Edges of the regulatory network."),
        _count("compared_genes", "Genes compared", "Targets that we or SCEPTRE find significant."),
        _share("stronger", "Stronger than SCEPTRE", "Share of those with a smaller p-value here."),
        _count("odds_ratio", "Odds ratio", "Of being a hit in the screen and in the knock-down."),
        _share("overlap_p", "P of the overlap", "One-sided and hypergeometric.", None),
    ),
    headlines=(),
    positive=Control("the true expression, or else each guide's target set to 0", _oracle),
    negative=SHUFFLED,
    draw=screen_regulation.draw,
)
