"""Are the genes that vary most after normalization the right ones? (ISnorm, Fig. 5)"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import inf

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.arrays import Bools, Floats, Ints
from scnormbench.designs.case import Case, detection_rates
from scnormbench.designs.motifs import motif_links
from scnormbench.designs.shared import one_type_counts
from scnormbench.designs.source import Source
from scnormbench.designs.subsets import at_most, without_empty
from scnormbench.errors import InputError, NotApplicable
from scnormbench.matrix.counts import Counts, row_sums
from scnormbench.matrix.gene_names import symbols
from scnormbench.methods.result import Normalized
from scnormbench.plotting.variable_figure import draw
from scnormbench.scoring.controls import known_log_values
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.tally import Tally
from scnormbench.scoring.trial import Outcome, Trial
from scnormbench.simulation.output import simulated_counts

FEWEST_GENES = 20
PLOTTED_GENES = 400
TREND_SPAN = 0.3
PLANTED_SHARE, PLANTED_SD, OTHER_SD = 0.1, 0.4, 0.2


@dataclass(frozen=True)
class Settings:
    """`peaks_file` and `motifs_file` are described in docs/suites/isnorm.md."""

    peaks_file: str = ""
    motifs_file: str = ""
    top_genes: int = 100
    top_motifs: int = 20
    min_detection: float = 0.5
    cells: int = 500
    replicates: int = 0

    def __post_init__(self) -> None:
        least = {"top_genes": 1, "top_motifs": 1, "cells": 20, "replicates": 0}
        require_at_least("variable_genes", self, min_detection=0, **least)
        if self.min_detection > 1:
            raise InputError("setting 'min_detection' of variable_genes must be at most 1")
        if self.motifs_file and not self.peaks_file:
            raise InputError("setting 'motifs_file' of variable_genes needs a 'peaks_file'")


def _eligible(data: AnnData, settings: Settings) -> Ints:
    genes = np.flatnonzero(detection_rates(data) >= settings.min_detection)
    if len(genes) < FEWEST_GENES:
        share = f"{settings.min_detection:.0%}"
        raise NotApplicable(f"only {len(genes)} genes are detected in {share} of the cells")
    return genes


def observed(source: Source, settings: Settings) -> Iterator[Case]:
    genes = _eligible(source.data, settings)
    case, var = Case.of("observed", source.data, genes), source.data.var.iloc[genes]
    truth = case.truth
    truth.var["name"] = symbols(var).astype(str)
    truth.uns["top"] = min(settings.top_genes, len(genes) // 2)
    if settings.peaks_file:
        motifs = motif_links(settings.peaks_file, settings.motifs_file, var, settings.top_motifs)
        if (links := motifs.pop("links")).nnz:
            truth.varm["links"], truth.uns["motifs"] = links, motifs
            truth.var["merit"] = links @ motifs["carried"].sum(axis=1) / row_sums(links).clip(1)
    yield case


def planted(source: Source, settings: Settings) -> Iterator[Case]:
    """Counts with one cell type's depths and mean profile. Some genes get more variance."""
    counts = one_type_counts(source)
    profile = row_sums(counts.X.T)
    for replicate in range(settings.replicates or source.design.replicates):
        rng = source.stream("planted", replicate)
        depths = row_sums(counts.X)[at_most(settings.cells, counts.n_obs, rng)]
        is_planted = rng.random(counts.n_vars) < PLANTED_SHARE
        noise = np.where(is_planted, PLANTED_SD, OTHER_SD)
        rates = (profile * rng.lognormal(0, noise) for _ in depths)
        cells = (
            rng.multinomial(round(depth), rate / rate.sum())[None]
            for depth, rate in zip(depths, rates, strict=True)
        )
        groups = np.zeros(len(depths), dtype=int)
        data = without_empty(simulated_counts(cells, groups, {}, {"merit": is_planted}))
        genes = _eligible(data, settings)
        case = Case.of(f"planted{replicate}", data, genes)
        case.truth.var["merit"] = data.var["merit"].iloc[genes]
        if not (top := int(case.truth.var["merit"].sum())):
            raise NotApplicable("no planted gene is detected in enough cells")
        case.truth.uns["top"] = top
        yield case


def excess_variance(outcome: Outcome) -> pd.DataFrame:
    """Each gene's log variance, and its excess over a trend in the log mean count."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    blocks = outcome.result.adjusted_values().gene_blocks(outcome.genes)
    variance = np.concatenate([block.var(axis=0) for _, block in blocks])
    mean = np.log10(outcome.result.counts.gene_means[outcome.genes])
    # Values scaled to one variance differ in it only by rounding, which must not rank them.
    logs = np.log10(np.where(variance > 0, variance, np.nan)).round(6)
    varying = np.isfinite(logs)
    if varying.sum() < FEWEST_GENES or np.ptp(logs[varying]) < 1e-5:
        raise NotApplicable("the method leaves the genes no differences in variance to rank by")
    trend = lowess(logs, mean, TREND_SPAN, delta=0.01 * np.ptp(mean), return_sorted=False)
    return pd.DataFrame({"mean": mean, "variance": logs, "excess": logs - trend})


def measure(trial: Trial, tally: Tally) -> None:
    truth, genes = trial.outcome.truth, excess_variance(trial.outcome)
    ranked = np.argsort(-genes["excess"].to_numpy(), kind="stable")
    top = ranked[: int(truth.uns["top"])]
    if trial.condition == "planted":
        tally.add("planted_share", trial.outcome.var("merit")[top].sum() / truth.uns["top"])
        return
    tally.add("variable_genes", len(top))
    genes["gene"], genes["rank"] = trial.outcome.var("name"), np.argsort(ranked) + 1
    genes["variable"] = genes["rank"] <= len(top)
    others = np.arange(len(genes)) % -(-len(genes) // PLOTTED_GENES) == 0
    tally.add_table("genes", genes[genes["variable"] | others].sort_values("rank"))
    if "motifs" in truth.uns:
        _measure_motifs(truth, top, tally)


def _measure_motifs(truth: AnnData, top: Ints, tally: Tally) -> None:
    motifs, links = truth.uns["motifs"], truth.varm["links"][top]
    carried = motifs["carried"]
    background = carried.mean(axis=0)

    def shares(genes: Bools) -> Floats:
        peaks = np.unique(links[genes].indices)
        return carried[peaks].mean(axis=0) if len(peaks) else np.full(len(background), np.nan)

    def enrichment(genes: Bools) -> float:
        return float(np.mean(shares(genes)[background > 0] / background[background > 0]))

    def share_of(number: int, genes: Bools) -> float:
        return float(shares(genes)[number])

    tally.add_statistic("motif_enrichment", enrichment, len(top))
    for number, name in enumerate(motifs["names"]):
        tally.add_statistic("peak_share", partial(share_of, number), len(top), f"motif:{name}")
    table = pd.DataFrame(motifs["variability"], columns=["variability", "low", "high"])
    strata = [f"motif:{name}" for name in motifs["names"]]
    tally.add_table("motifs", table.assign(stratum=strata, background=background))


def _noise(
    counts: Counts, truth: AnnData, rng: np.random.Generator, *, informed: bool
) -> Normalized:
    values = rng.normal(size=truth.shape)
    if informed:
        if "merit" not in truth.var:
            raise NotApplicable("without a table of peaks, the variable genes are not known")
        values[:, np.argsort(truth.var["merit"].to_numpy())[-int(truth.uns["top"]) :]] *= 3
    return known_log_values(counts, truth, values)


SUITE = Suite(
    title="Variable genes",
    paper="ISnorm",
    question="Which genes vary more than others of their expression level? `observed` asks whether "
    "the open chromatin near them carries the most variable motifs, given a table of peaks. "
    "`planted` simulates one cell type in which a tenth of the genes vary more.",
    reading="Higher is better. An enrichment of 1, and a planted share of 0.1, are chance.",
    conditions={"observed": observed, "planted": planted},
    settings=Settings,
    measure=measure,
    metrics=(
        Metric("planted_share", "Planted genes found", "Their share of the top genes.", 1, (0, 1)),
        Metric(
            "motif_enrichment",
            "Motif enrichment",
            "Mean over motifs of their frequency in variable genes' peaks over that in all peaks.",
            inf,
            (0, inf),
        ),
        Metric("peak_share", "Share of peaks", "Variable genes' peaks with a motif.", None, (0, 1)),
        Metric("variable_genes", "Variable genes", "The number that were taken.", None, (0, inf)),
    ),
    headlines=(("planted", "planted_share"), ("observed", "motif_enrichment")),
    positive=Control("noise, larger in the right genes", partial(_noise, informed=True)),
    negative=Control("the same noise in every gene", partial(_noise, informed=False)),
    draw=draw,
)
