"""Are p-values uniform when no gene differs between two groups? (Normalisr, Fig. 2a and b)"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from anndata import AnnData

from scnormbench.designs.case import BINS, Case, bin_name, genes_to_score
from scnormbench.designs.partitions import depth_partitions, random_partitions, top_cells
from scnormbench.designs.shared import one_type_counts, per_replicate, synthetic_nulls
from scnormbench.designs.source import Source
from scnormbench.designs.thinning import thin
from scnormbench.matrix.counts import Counts, row_sums
from scnormbench.methods.result import Normalized
from scnormbench.plotting import calibration, panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.scoring.calibration import LEVEL, NULL_METRICS, NullTally
from scnormbench.scoring.controls import RAW_COUNTS, SHUFFLED, TRUE_EXPRESSION
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.trial import Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KEPT_READS = 0.5
# Shifting one gene for so many cells gives each a shift of about 9 standard errors of its true
# expression, which counting noise brings down to a power well between 0 and 1.
CELLS_PER_SHIFTED_GENE = 30


def random_splits(source: Source, _: Any) -> Iterator[Case]:
    counts, design = one_type_counts(source), source.design
    name = "observed" if counts is source.data else "one_type"
    case = Case.of(name, counts, genes_to_score(counts, design.scored_genes, design.min_detection))
    rng = source.stream("random")
    case.truth.obsm["groups"] = random_partitions(counts.n_obs, design.partitions, rng)
    case.truth.uns["slow_partitions"] = design.slow_partitions
    yield case


def depth_splits(source: Source, _: Any) -> Iterator[Case]:
    number = per_replicate(source.design.partitions, source)
    for case in synthetic_nulls(source):
        rng = source.stream("depth_split", case.name)
        case.truth.obsm["groups"] = depth_partitions(row_sums(case.counts.X), number, rng)
        case.truth.uns["slow_partitions"] = per_replicate(source.design.slow_partitions, source)
        _add_true_differences(case.truth, number, rng)
        yield case


def _add_true_differences(truth: AnnData, number: int, rng: np.random.Generator) -> None:
    """Splits by the true expression of a few genes, which then do differ. They measure power."""
    pairs = int(np.clip(truth.n_obs // CELLS_PER_SHIFTED_GENE, 2, truth.n_vars // 2)) // 2
    # As many go up as down, so that what all of a cell's genes share cancels out of the split.
    signs = np.repeat([1.0, -1.0, 0.0], [pairs, pairs, truth.n_vars - 2 * pairs])
    shifts = rng.permuted(np.tile(signs, (number, 1)), axis=1).T
    truth.varm["shifts"] = shifts
    truth.obsm["shifted_groups"] = top_cells(truth.layers["log_share"] @ shifts, rng, 0.5)


def thinned_halves(source: Source, _: Any) -> Iterator[Case]:
    counts, design = one_type_counts(source), source.design
    scored = genes_to_score(counts, design.scored_genes, design.min_detection)
    for replicate in range(design.replicates):
        rng = source.stream("thinned", replicate)
        groups = random_partitions(counts.n_obs, 1, rng, share=0.5)
        thinned = thin(counts, np.where(groups[:, 0], KEPT_READS, 1), rng)
        case = Case.of(f"thinned{replicate}", thinned, scored)
        case.truth.obsm["groups"] = groups
        case.truth.uns["slow_partitions"] = 1
        yield case


def measure(trial: Trial, tally: NullTally) -> None:
    truth, bins = trial.outcome.truth, trial.outcome.var("bin")
    strata = {bin_name(number): bins == number for number in range(1, BINS + 1)}
    groups = trial.affordable(truth.obsm["groups"])
    has_power = "shifted_groups" in truth.obsm
    shifted_groups = trial.affordable(truth.obsm["shifted_groups"]) if has_power else groups[:, :0]
    effects = trial.compare(np.hstack([groups, shifted_groups]))
    number = groups.shape[1]
    p = effects.p if effects.tested is None else np.where(effects.tested, effects.p, np.nan)
    for replicate in p[:number]:
        tally.add_null(replicate, strata)
    if has_power:
        shifts = truth.varm["shifts"].T[:number]
        wrong_way = effects.change[number:] * shifts < 0
        found = (effects.p[number:] < LEVEL) & (shifts != 0) & ~wrong_way
        tally.add("power", found.sum(axis=1) / np.maximum((shifts != 0).sum(axis=1), 1))


def _truth_or_shuffled(counts: Counts, truth: AnnData, rng: np.random.Generator) -> Normalized:
    control = TRUE_EXPRESSION if "log_share" in truth.layers else SHUFFLED
    return control.build(counts, truth, rng)


def draw(figure: "Figure", sheet: Sheet) -> None:
    test, hardest = sheet.tests[0], sheet.conditions[-1]
    by_condition = [(name, {"condition": name, "test": test}) for name in sheet.conditions]
    shown = panels.methods_in(sheet, "histogram", condition=hardest, test=test)
    rates = [(name, "fpr") for name in sheet.conditions if name != "random" or name == hardest]
    rates += [("depth_split", "power")] * ("depth_split" in sheet.conditions)
    titles = {
        "fpr": "False positives under each test: {}",
        "power": "Power under each test, on the synthetic null with true differences",
    }
    histograms, qq, violins, *by_test = panels.sections(
        figure,
        (f"Null p-values: {hardest}, {test} test", panels.grid_height(len(shown))),
        (f"Q-Q plots, {test} test", 2.7),
        (f"KS distance in {BINS} expression bins, {test} test", panels.list_height(sheet)),
        *[(titles[metric].format(name), panels.list_height(sheet)) for name, metric in rates],
    )
    calibration.histograms(histograms, sheet, condition=hardest, test=test)
    calibration.qq_plots(qq, sheet, by_condition)
    calibration.ks_violins(violins, sheet, by_condition)
    for part, (condition, metric) in zip(by_test, rates, strict=True):
        columns = [(name, metric, {"condition": condition, "test": name}) for name in sheet.tests]
        panels.dot_panels(part, sheet, columns, sharex=True)


SUITE = Suite(
    title="Null differential expression",
    paper="Normalisr",
    question="When two groups of cells do not differ, how many genes are called anyway? "
    "`random` splits one cell type at random. `depth_split` splits a synthetic null so that one "
    "group is deeper. `thinned` takes half the reads from a random half of one cell type.",
    reading="Flat histograms, Q-Q curves on the diagonal, a small KS distance and a "
    "false-positive rate of 0.05 are good. Nearly any method passes `random`. Pure noise passes "
    "everything, so look at power too: higher is better.",
    conditions={"random": random_splits, "depth_split": depth_splits, "thinned": thinned_halves},
    measure=measure,
    tally=NullTally,
    tests=True,
    metrics=(
        *NULL_METRICS,
        Metric(
            "power",
            "Power",
            "Share of truly shifted genes of the synthetic null found at p < 0.05.",
            1,
            (0, 1),
            chance=LEVEL / 2,
        ),
    ),
    headlines=(("depth_split", "fpr"), ("depth_split", "power"), ("thinned", "fpr")),
    positive=Control("the true expression, or shuffled values for real cells", _truth_or_shuffled),
    negative=RAW_COUNTS,
    draw=draw,
)
