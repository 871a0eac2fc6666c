"""Are known DE genes found, and only they? (PLS, Figs. 2, 3 and 5 to 9)"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import Floats
from scnormbench.designs import injection
from scnormbench.designs.case import Case
from scnormbench.designs.known_factors import CASE
from scnormbench.designs.source import Source
from scnormbench.errors import InputError
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.values import Stored
from scnormbench.methods.result import Normalized
from scnormbench.plotting.power_figure import BALANCES, SCENARIOS, STRENGTHS, draw
from scnormbench.scoring.calls import FDR, Contrast, call_scores, nonzero_logfc
from scnormbench.scoring.controls import known_log_values
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.scaling import has_count_scale, unlogged_blocks
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.suite import Condition, Control, Suite
from scnormbench.scoring.tally import Tally
from scnormbench.scoring.trial import Outcome, Trial

THRESHOLDS = np.array([0.001, 0.0025, 0.005, *np.arange(1, 11) / 100])
PLOTTED_GENES = 300
# High enough that every value of the positive control is above zero, as MAST needs.
ORACLE_LEVEL, ORACLE_NOISE = 8, 0.2
SHARE = (0, 1)


@dataclass(frozen=True)
class Settings:
    """The first group has at most `cells` cells; unbalanced, the second has `minor_ratio` of that.

    With 0 `replicates`, there are as many as `design.replicates`.
    """

    cells: int = 1000
    minor_ratio: float = 0.4
    moderate_share: float = 0.1
    strong_share: float = 0.3
    replicates: int = 0

    def __post_init__(self) -> None:
        require_at_least("de_power", self, cells=injection.FEWEST_CELLS, replicates=0)
        for name in ("minor_ratio", "moderate_share", "strong_share"):
            if not 0 < (value := getattr(self, name)) < 1:
                raise InputError(f"setting {name!r} of de_power must be between 0 and 1: {value}")


def injected(
    source: Source, settings: Settings, *, strength: str, balance: str, hard: bool
) -> Iterator[Case]:
    for replicate in range(settings.replicates or source.design.replicates):
        yield injection.injected(
            source,
            f"{strength}_{balance}{'_hard' * hard}{replicate}",
            cells=settings.cells,
            ratio=1 if balance == "balanced" else settings.minor_ratio,
            de_share=getattr(settings, f"{strength}_share"),
            hard=hard,
        )


def perturbed(source: Source, settings: Settings, *, scenario: str, hard: bool) -> Iterator[Case]:
    for replicate in range(settings.replicates or source.design.replicates):
        yield injection.perturbed(source, replicate, scenario, hard=hard)


def _conditions() -> dict[str, Condition]:
    conditions: dict[str, Condition] = {
        f"{strength}_{balance}{'_hard' * hard}": partial(
            injected, strength=strength, balance=balance, hard=hard
        )
        for hard, strength, balance in product((False, True), STRENGTHS, BALANCES)
    }
    conditions |= {name: partial(perturbed, scenario=name, hard=False) for name in SCENARIOS}
    return conditions | {"simulated_hard": partial(perturbed, scenario="all", hard=True)}


def measure(trial: Trial, tally: Tally) -> None:
    outcome = trial.outcome
    design, n_de = outcome.truth.uns["design"], int(outcome.truth.uns["n_de"])
    contrast, is_de = Contrast(trial, outcome.obs("side")), outcome.var("is_de")
    if design == injection.HARD:
        true = outcome.var("logfc")
        estimate = contrast.change if contrast.is_logfc else np.full(len(true), np.nan)
        right_way = ~(contrast.change * true < 0)
    else:
        true, estimate = _paper_fold_changes(outcome, design)
        right_way = np.ones(len(true), dtype=bool)

    for metric, value in call_scores(contrast.q < FDR, is_de, right_way, n_de).items():
        tally.add(metric, value)
    error = (estimate - true)[np.isfinite(estimate - true)]
    tally.add("bias", error.mean() if len(error) else np.nan)
    tally.add("rmse", np.sqrt(np.mean(error**2)) if len(error) else np.nan)
    if design != injection.COPIES:
        return
    curve = [call_scores(contrast.q < level, is_de, right_way, n_de) for level in THRESHOLDS]
    tally.add_table("curve", pd.DataFrame(curve)[["f1", "paper_f1"]].assign(threshold=THRESHOLDS))
    if trial.replicate == 0 and len(error):
        points = pd.DataFrame({"true": true, "estimate": estimate})
        tally.add_table("genes", points.iloc[:: -(-len(true) // PLOTTED_GENES)].dropna())


def _paper_fold_changes(outcome: Outcome, design: str) -> tuple[Floats, Floats]:
    """The difference of mean logs of non-zero values, in the clean matrix and in the result."""
    side, clean = outcome.obs("side"), Stored(sparse.csr_matrix(outcome.truth.layers["clean"]))
    true = nonzero_logfc((block for _, block in clean.gene_blocks()), side)
    if not has_count_scale(outcome.result):
        return true, np.full(len(true), np.nan)
    blocks = (
        block * (clean.block(genes=span) > 0) if design == injection.COPIES else block
        for span, block in unlogged_blocks(outcome.result, outcome.genes)
    )
    return true, nonzero_logfc(blocks, side)


def _truth(counts: Counts, truth: AnnData, rng: np.random.Generator) -> Normalized:
    if truth.uns["design"] == injection.HARD:
        shifts = np.outer(truth.obs["side"] == CASE, truth.var["logfc"])
        values = rng.normal(ORACLE_LEVEL + shifts, ORACLE_NOISE)
    else:
        values = truth.layers["clean"].log1p()
    return replace(known_log_values(counts, truth, values), scale="log1p")


def _unnormalized(counts: Counts, _: AnnData, __: np.random.Generator) -> Normalized:
    return Normalized(counts, Stored(counts.matrix.log1p()), scale="log1p")


SUITE = Suite(
    title="Power to find known DE genes",
    paper="PLS",
    question="When some genes are known to differ between two groups, are they called, and are the "
    "others left alone? Differences are injected into real cells, or simulated with uneven library "
    "sizes, a few dominant genes or dropout.",
    reading="A high F1, and bias and RMSE near 0, are good. In the paper's own conditions the "
    "groups do not differ in depth, so doing nothing is nearly perfect. In the `hard` ones one "
    "group is sequenced half as deeply; judge by those.",
    conditions=_conditions(),
    settings=Settings,
    measure=measure,
    tests=True,
    metrics=(
        Metric("f1", "F1", "Harmonic mean of precision and sensitivity at FDR 0.05.", 1, SHARE),
        Metric("sensitivity", "Sensitivity", "Share of the DE genes that are called.", 1, SHARE),
        Metric("specificity", "Specificity", "Share of the other genes not called.", 1, SHARE),
        Metric("bias", "Bias of logFC", "Mean of estimated less true natural-log fold change.", 0),
        Metric("rmse", "RMSE of logFC", "Root mean square of that error.", 0, (0, np.inf)),
        Metric(
            "paper_f1",
            "F1 as published",
            "F1 with TPR / (TPR + FPR) as precision, which flatters when DE genes are rare.",
            1,
            SHARE,
        ),
    ),
    headlines=(
        ("moderate_balanced_hard", "f1"),
        ("strong_unbalanced_hard", "f1"),
        ("simulated_hard", "f1"),
    ),
    positive=Control("the paper's reference counts, or the true log expression", _truth),
    negative=Control("log1p of the raw counts", _unnormalized),
    draw=draw,
)
