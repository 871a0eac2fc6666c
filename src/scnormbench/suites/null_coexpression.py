"""Are p-values uniform when no two genes are related? (Normalisr, Fig. 2d and e)"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING

import numpy as np
from anndata import AnnData

from scnormbench.association.regression import (
    correlation_p,
    covariate_basis,
    degrees_of_freedom,
    unit_residuals,
)
from scnormbench.designs.case import BINS, Case, bin_name, expression_bins
from scnormbench.designs.shared import synthetic_nulls
from scnormbench.designs.source import Source
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.methods.result import Normalized
from scnormbench.plotting import calibration, panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.calibration import LEVEL, NULL_METRICS, NullTally
from scnormbench.scoring.controls import RAW_COUNTS, known_log_values
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.trial import Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CONDITION = "synthetic_null"
# In standard errors of a correlation, before counting noise weakens it.
PARTNER_STRENGTH = 6


@dataclass(frozen=True)
class Settings:
    min_detection: float = 0.0


def nulls(source: Source, settings: Settings) -> Iterator[Case]:
    for case in synthetic_nulls(source):
        truth = case.truth[:, case.truth.var["detection"] > settings.min_detection].copy()
        if truth.n_vars < BINS:
            raise NotApplicable(
                f"only {truth.n_vars} genes are detected in over {settings.min_detection:.0%} "
                "of the null's cells"
            )
        truth.var["bin"] = expression_bins(truth.var["detection"].to_numpy())
        yield Case(case.name, case.counts, truth)


def measure(trial: Trial, tally: NullTally) -> None:
    outcome = trial.outcome
    assert trial.test is not None
    basis = covariate_basis(outcome.result, shared_depth=trial.test.name == "linear_depth")
    by_bin = np.argsort(outcome.var("bin"), kind="stable")
    genes, _ = unit_residuals(outcome.result.values.block(genes=outcome.genes[by_bin]), basis)
    first, second = np.triu_indices(len(by_bin), 1)
    p = correlation_p((genes.T @ genes)[first, second], degrees_of_freedom(basis))
    bins = outcome.var("bin")[by_bin].astype(np.uint8)
    pairs = bins[first] * BINS + bins[second]
    strata = {
        f"{bin_name(low)}-{bin_name(high)}": pairs == low * BINS + high
        for low, high in combinations_with_replacement(range(1, BINS + 1), 2)
    }
    tally.add_null(p, strata)

    # Each gene also gets a true partner: a faint copy of its own true expression.
    true = outcome.truth.layers["log_share"][:, by_bin]
    true = (true - true.mean(axis=0)) / true.std(axis=0)
    noise = trial.stream("partners").standard_normal(true.shape, dtype=np.float32)
    partners, _ = unit_residuals(PARTNER_STRENGTH * true / np.sqrt(len(true)) + noise, basis)
    correlation = np.einsum("ij,ij->j", genes, partners)
    found = (correlation > 0) & (correlation_p(correlation, degrees_of_freedom(basis)) < LEVEL)
    tally.add("power", outcome.coverage * found.mean())


def _true_noise(counts: Counts, truth: AnnData, _: np.random.Generator) -> Normalized:
    """A cell's shares have one divisor, which correlates them. Centring removes it."""
    shares = truth.layers["log_share"]
    return known_log_values(counts, truth, shares - shares.mean(axis=1, keepdims=True))


def draw(figure: "Figure", sheet: Sheet) -> None:
    test = sheet.tests[0]
    by_test = [(name, {"test": name}) for name in sheet.tests]
    shown = panels.methods_in(sheet, "histogram", test=test)
    histograms, qq, violins, rates = panels.sections(
        figure,
        (f"Null p-values of gene pairs, {test} test", panels.grid_height(len(shown))),
        ("Q-Q plots", 2.7),
        ("KS distance in each pair of expression bins", panels.list_height(sheet)),
        ("False positives beside power", panels.list_height(sheet)),
    )
    calibration.histograms(histograms, sheet, test=test)
    calibration.qq_plots(qq, sheet, by_test)
    calibration.ks_violins(violins, sheet, by_test)
    columns = [(name, metric, where) for name, where in by_test for metric in ("fpr", "power")]
    panels.dot_panels(rates, sheet, columns)


SUITE = Suite(
    title="Null co-expression",
    paper="Normalisr",
    question="In a synthetic null where every gene varies on its own, how many pairs of genes "
    "look correlated anyway? Depth that a method leaves behind links them all.",
    reading="Flat histograms, Q-Q curves on the diagonal and a small KS distance are good. "
    "`linear_depth` shows how much of the difference is due to covariates alone.",
    conditions={CONDITION: nulls},
    settings=Settings,
    measure=measure,
    tally=NullTally,
    tests=("linear", "linear_depth"),
    metrics=(
        *NULL_METRICS,
        Metric(
            "power",
            "Power",
            "Share of genes whose correlation with a faint copy of their true expression is found.",
            1,
            (0, 1),
            chance=LEVEL / 2,
        ),
    ),
    headlines=((CONDITION, "ks_d"), (CONDITION, "power")),
    positive=Control("the true expression, centred in each cell", _true_noise),
    negative=RAW_COUNTS,
    draw=draw,
)
