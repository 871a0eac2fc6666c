"""The scores of `screen_regulation`."""

from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.association.interface import GroupTest
from scnormbench.designs.screens import KNOCKED_OUT, fit, histogram, true_guides
from scnormbench.errors import InputError, NotApplicable
from scnormbench.experiment.controls import TRUE_EXPRESSION
from scnormbench.experiment.tally import POOLED, Tally
from scnormbench.experiment.trial import Outcome, Trial
from scnormbench.matrix.counts import Counts
from scnormbench.methods.result import Normalized
from scnormbench.screens import validation
from scnormbench.screens.controls import LEVEL, is_repressed
from scnormbench.screens.guides import NTC, TSS
from scnormbench.screens.regulation import Genome, off_target_rates, regulatory_network
from scnormbench.screens.result import Screen, read_screen

BINS, LOGFC_RANGE = 50, (-1.0, 1.0)
STRICT_Q = 1e-5
TOP_REGULATORS = 8
# By result and test. A whole screen takes minutes to fit, and three conditions read the same fit.
_FITS = WeakKeyDictionary[Normalized, dict[GroupTest | None, Screen]]()


def _whole_fit(trial: Trial, outcome: Outcome) -> Screen:
    by_test = _FITS.setdefault(outcome.result, {})
    if trial.test not in by_test:
        by_test[trial.test] = fit(trial, outcome, "aware")
    return by_test[trial.test]


def score_one_screen(trial: Trial, tally: Tally) -> None:
    outcome = trial.outcome
    screen, genome = _whole_fit(trial, outcome), Genome(outcome.truth.var)
    aimed = screen.positive_controls()
    tally.add("repressed", is_repressed(aimed))
    tally.add("guides", len(aimed))
    for kind in (TSS, NTC):
        rows = np.flatnonzero(screen.guides["kind"] == kind)
        others = screen.target_genes[rows, None] != np.arange(len(screen.genes))
        p = histogram(screen.p[rows][others], BINS, (0, 1))
        tally.add_table("p_values", p.assign(kind=kind))
        if screen.is_logfc:
            logfc = histogram(screen.change[rows][others], BINS, LOGFC_RANGE)
            tally.add_table("effects", logfc.assign(kind=kind))
    rates, strict = (off_target_rates(screen, genome, q) for q in (LEVEL, STRICT_Q))
    for stratum, table in ((POOLED, rates), ("strict", strict)):
        tally.add("off_target_rate", table["off_target_rate"] if len(table) else np.nan, stratum)
    if len(rates):
        tally.add_table("off_targets", rates)
    if "guide_logfc" in outcome.truth.varm:
        _score_hits(screen, outcome, rates, genome, tally)


def _score_hits(
    screen: Screen, outcome: Outcome, rates: pd.DataFrame, genome: Genome, tally: Tally
) -> None:
    """Each guide is a replicate, as each has its own q-values."""
    effects = outcome.truth.varm["guide_logfc"].T
    hits, active = screen.q <= LEVEL, effects.any(axis=1)
    right = hits & (screen.change * effects > 0)
    tally.add("recall", right.sum(axis=1)[active] / np.count_nonzero(effects[active], axis=1))
    tally.add("fdr", (hits & ~right).sum(axis=1) / np.maximum(hits.sum(axis=1), 1))
    for weaker in rates.itertuples():
        row = screen.guides.index.get_loc(weaker.guide)
        in_trans = hits[row] & ~genome.near(weaker.gene, screen.genes)
        regulated = (effects[row] != 0) & ~outcome.truth.varm["off_target"][:, row]
        tally.add("true_off_target_rate", np.mean(~regulated[in_trans]))


def score_two_screens(trial: Trial, tally: Tally) -> None:
    screens = [_whole_fit(trial, outcome) for outcome in trial.outcomes]
    if len(screens) == 1:
        screens.append(read_screen(Path(trial.settings.second_screen_file)))
    hits = validation.shared_hits(*screens)
    tally.add("shared_hits", len(hits))
    tally.add("same_sign", hits["first"] * hits["second"] > 0 if len(hits) else np.nan)
    if not screens[0].is_logfc:
        # The network's filters are on the log scale.
        tally.add("regulations", np.nan)
        return
    _add_correlation(hits["first"], hits["second"], tally)
    tally.add_table("shared_hits", _thinned(hits[["first", "second"]], trial))
    network = regulatory_network(screens, Genome(trial.outcomes[0].truth.var))
    tally.add("regulations", len(network))
    # A knock-down lowers what its target activates.
    signs = network.assign(activated=network["logfc"] < 0, inhibited=network["logfc"] > 0)
    totals = signs.groupby("regulator")[["activated", "inhibited"]].sum()
    top = totals.iloc[np.argsort(-totals.sum(axis=1).to_numpy(), kind="stable")[:TOP_REGULATORS]]
    names = trial.outcomes[0].truth.var["symbol"]
    if len(top):
        tally.add_table("regulators", top.rename(index=names).rename_axis("gene").reset_index())
    if "guide_logfc" in trial.outcomes[0].truth.varm:
        _score_network(network, screens[0], trial.outcomes[0], tally)


def _score_network(network: pd.DataFrame, screen: Screen, outcome: Outcome, tally: Tally) -> None:
    """Each regulator is a replicate."""
    truth = outcome.truth.varm
    effects = np.where(truth["off_target"], 0, truth["guide_logfc"]).T
    for regulator, row in screen.positive_controls().groupby("gene")["row"].first().items():
        true = pd.Series(effects[row], screen.genes).drop(regulator)
        found = network[network["regulator"] == regulator].set_index("gene")["logfc"]
        right = (found * true[found.index] > 0).sum()
        tally.add("recall", right / (np.count_nonzero(true) or np.nan))
        tally.add("fdr", (len(found) - right) / max(len(found), 1))


def score_against_sceptre(trial: Trial, tally: Tally) -> None:
    truth = trial.outcome.truth
    targeted = np.flatnonzero(truth.var_names.isin(true_guides(truth).table["gene"]))
    screen = fit(trial, trial.outcome, "aware", targeted)
    table = validation.against_other_test(screen, truth.var["other_p"])
    if table.empty:
        raise NotApplicable("SCEPTRE has a p-value for none of the targeted genes")
    compared = table[table["significant"]]
    tally.add("compared_genes", len(compared))
    tally.add("stronger", compared["p"] < compared["other_p"] if len(compared) else np.nan)
    strengths = -np.log10(table[["p", "other_p"]].clip(lower=validation.SMALLEST_P))
    tally.add_table("sceptre", strengths.assign(cutoff=-np.log10(LEVEL / len(table))))


def score_against_knockdown(trial: Trial, tally: Tally) -> None:
    truth, screen = trial.outcome.truth, _whole_fit(trial, trial.outcome)
    gene = truth.uns["knocked_down"]
    try:
        overlap = validation.against_knockdown(screen, gene, truth.var)
    except InputError as reason:
        raise NotApplicable(str(reason)) from reason
    tally.add("odds_ratio", overlap.odds_ratio)
    tally.add("overlap_p", overlap.p)
    if screen.is_logfc:
        symbols = truth.var["symbol"][overlap.genes.index]
        genes = overlap.genes.assign(gene=symbols, is_target=overlap.genes.index == gene)
        others = genes[~genes["is_target"]]
        _add_correlation(others["screen"], others["bulk"], tally)
        marked = genes["both"] | genes["is_target"]
        tally.add_table("knockdown", pd.concat([_thinned(genes[~marked], trial), genes[marked]]))


def _add_correlation(first: pd.Series, second: pd.Series, tally: Tally) -> None:
    def correlation(used: np.ndarray) -> float:
        x, y = first.to_numpy()[used], second.to_numpy()[used]
        return np.corrcoef(x, y)[0, 1] if len(x) > 2 and np.ptp(x) and np.ptp(y) else np.nan

    tally.add_statistic("logfc_r", correlation, len(first))


def _thinned(points: pd.DataFrame, trial: Trial) -> pd.DataFrame:
    return points.iloc[:: len(points) // trial.settings.plotted_points + 1]


def measure(trial: Trial, tally: Tally) -> None:
    {
        "one_screen": score_one_screen,
        "two_screens": score_two_screens,
        "sceptre": score_against_sceptre,
        "knockdown": score_against_knockdown,
    }[trial.condition](trial, tally)


def oracle(counts: Counts, truth: AnnData, rng: np.random.Generator) -> Normalized:
    control = TRUE_EXPRESSION if "log_share" in truth.layers else KNOCKED_OUT
    return control.build(counts, truth, rng)
