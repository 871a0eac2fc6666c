"""Are p-values uniform when no two genes are related? (Normalisr, Fig. 2d and e)"""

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
from scnormbench.designs.case import BINS, bin_name
from scnormbench.designs.shared import synthetic_nulls
from scnormbench.matrix.counts import Counts
from scnormbench.methods.result import Normalized
from scnormbench.plotting import calibration, panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.calibration import NULL_METRICS, NullTally
from scnormbench.scoring.controls import RAW_COUNTS, known_log_values
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.trial import Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CONDITION = "synthetic_null"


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


def _true_noise(counts: Counts, truth: AnnData, _: np.random.Generator) -> Normalized:
    """A cell's shares have one divisor, which correlates them. Centring removes it."""
    shares = truth.layers["log_share"]
    return known_log_values(counts, truth, shares - shares.mean(axis=1, keepdims=True))


def draw(figure: "Figure", sheet: Sheet) -> None:
    test = sheet.tests[0]
    by_test = [(name, {"test": name}) for name in sheet.tests]
    shown = panels.methods_in(sheet, "histogram", test=test)
    histograms, qq, violins = panels.sections(
        figure,
        (f"Null p-values of gene pairs, {test} test", panels.grid_height(len(shown))),
        ("Q-Q plots", 2.7),
        ("KS distance in each pair of expression bins", panels.list_height(sheet)),
    )
    calibration.histograms(histograms, sheet, test=test)
    calibration.qq_plots(qq, sheet, by_test)
    calibration.ks_violins(violins, sheet, by_test)


SUITE = Suite(
    title="Null co-expression",
    paper="Normalisr",
    question="In a synthetic null where every gene varies on its own, how many pairs of genes "
    "look correlated anyway? Depth that a method leaves behind links them all.",
    reading="Flat histograms, Q-Q curves on the diagonal and a small KS distance are good. "
    "`linear_depth` shows how much of the difference is due to covariates alone.",
    conditions={CONDITION: lambda source, _: synthetic_nulls(source)},
    measure=measure,
    tally=NullTally,
    tests=("linear", "linear_depth"),
    metrics=NULL_METRICS,
    headlines=((CONDITION, "ks_d"),),
    positive=Control("the true expression, centred in each cell", _true_noise),
    negative=RAW_COUNTS,
    draw=draw,
)
