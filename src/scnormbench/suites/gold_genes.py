"""Are independently confirmed DE genes ranked first? (PLS, Fig. 4)"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from anndata import AnnData
from scipy import sparse

from scnormbench.arrays import Bools, Ints
from scnormbench.designs.case import Case
from scnormbench.designs.gene_tables import listed_genes
from scnormbench.designs.injection import with_rounded
from scnormbench.designs.known_factors import CASE, NEITHER, REFERENCE, sides
from scnormbench.designs.source import Source
from scnormbench.designs.subsets import part
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import DEPTH_COLUMN, Counts, row_sums
from scnormbench.matrix.values import Stored
from scnormbench.methods.result import Normalized
from scnormbench.plotting import comparisons, panels
from scnormbench.plotting.sheet import Sheet
from scnormbench.plotting.style import GUIDE, plain
from scnormbench.scoring.calls import Contrast
from scnormbench.scoring.controls import SHUFFLED
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.names import POSITIVE
from scnormbench.scoring.settings import require_at_least
from scnormbench.scoring.suite import Control, Suite
from scnormbench.scoring.tally import POOLED, Tally
from scnormbench.scoring.trial import Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEAST_DETECTED = 4
SCALES = (0.2, 1)
# The lengths of the lists on the curve, as multiples of `top`.
CURVE = (0.5, 1, 1.5, 2, 2.5)


@dataclass(frozen=True)
class Settings:
    """`gold_genes_file` lists one gene a line, in place of the data set's gene column `gold`."""

    gold_genes_file: str = ""
    top: int = 1000
    replicates: int = 0

    def __post_init__(self) -> None:
        require_at_least("gold_genes", self, top=10, replicates=0)


def tested(source: Source, settings: Settings) -> tuple[AnnData, Ints, Bools]:
    """The contrast's cells and the genes that pass the paper's filter, with sides and gold."""
    data = source.data
    if settings.gold_genes_file:
        gold = listed_genes(settings.gold_genes_file, data.var)
    elif "gold" in data.var:
        gold = data.var["gold"].astype(str).isin(["1", "1.0", "True", "TRUE"]).to_numpy()
    else:
        raise NotApplicable("the data set has no list of gold genes; give a gold_genes_file")
    source.contrast()
    side, passes = sides(source, data), np.ones(data.n_vars, dtype=bool)
    for cells in (side == CASE, side == REFERENCE):
        detected = np.ravel((data.X[cells] > 0).sum(axis=0))
        passes &= (detected >= LEAST_DETECTED) & (detected < cells.sum())
    if not gold[passes].any():
        raise NotApplicable(f"none of the {passes.sum()} tested genes is in the gold list")
    compared = np.flatnonzero(side != NEITHER)
    return part(data, compared, np.flatnonzero(passes)), side[compared], gold[passes]


def downsized(source: Source, settings: Settings, *, share: float) -> Iterator[Case]:
    """A share of each group's cells have their counts scaled down and rounded."""
    data, side, gold = tested(source, settings)
    if data.n_vars <= settings.top:
        raise NotApplicable(f"{data.n_vars} tested genes are too few for a top {settings.top}")
    for replicate in range((settings.replicates or source.design.replicates) if share else 1):
        name = f"downsized{round(100 * share)}_{replicate}"
        rng, scales = source.stream(name), np.ones(data.n_obs)
        for cells in (np.flatnonzero(side == which) for which in (CASE, REFERENCE)):
            chosen = rng.permutation(cells)[: round(share * len(cells))]
            scales[chosen] = rng.uniform(*SCALES, len(chosen))
        counts = with_rounded(data, sparse.diags(scales) @ data.X)
        if DEPTH_COLUMN in data.obs:
            counts.obs[DEPTH_COLUMN] -= (1 - scales) * (data.obs[DEPTH_COLUMN] - row_sums(data.X))
        case = Case.of(name, counts)
        case.truth.obs["side"], case.truth.var["gold"] = side, gold
        yield case


def survey(source: Source, settings: Settings, tally: Tally) -> None:
    gold = tested(source, settings)[2]
    tally.add("gold_genes", gold.sum())
    tally.add("tested_genes", len(gold))


def measure(trial: Trial, tally: Tally) -> None:
    p, gold = Contrast(trial, trial.outcome.obs("side")).p, trial.outcome.var("gold")
    # Ties must not fall back on the order of the genes in the file.
    order = np.lexsort((trial.stream("ties").random(len(p)), p))

    def gold_share(top: int, genes: Bools) -> float:
        length = round(top * genes.mean())
        return float(gold[order[genes[order]][:length]].sum() / length)

    tops = [round(multiple * trial.settings.top) for multiple in CURVE]
    strata = {f"top{top}": top for top in tops if top <= len(p)}
    for stratum, top in {POOLED: trial.settings.top, **strata}.items():
        tally.add_statistic("gold_share", partial(gold_share, top), len(p), stratum)


def _gold_shifted(counts: Counts, truth: AnnData, rng: np.random.Generator) -> Normalized:
    values = SHUFFLED.build(counts, truth, rng).values.whole()
    in_case = sparse.csr_matrix(truth.obs[["side"]].to_numpy() == CASE, dtype=np.float64)
    shift = in_case @ sparse.csr_matrix(truth.var["gold"].to_numpy() * (10.0 + values.max()))
    return Normalized(counts, Stored(sparse.csr_matrix(values + shift)), scale="log1p")


def draw(figure: "Figure", sheet: Sheet) -> None:
    test = comparisons.preferred_test(sheet, "mast_no_cdr")
    curves, *by_condition = panels.sections(
        figure,
        (f"Gold genes among the top genes, {test} test (dotted grey: chance)", 3.0),
        *[
            (f"Under each test: {name} downsized", panels.list_height(sheet))
            for name in sheet.conditions
        ],
    )
    sizes = sheet.scores(condition="survey").set_index("metric")["value"]
    grid = curves.subplots(1, len(sheet.conditions), squeeze=False, sharey=True)[0]
    for panel, scores, name in zip(grid, by_condition, sheet.conditions, strict=True):
        for method in sheet.methods:
            rows = sheet.scores(metric="gold_share", condition=name, test=test, method=method)
            if len(rows := rows[rows["stratum"] != POOLED]) and method != POSITIVE:
                tops = rows["stratum"].str.removeprefix("top").astype(int)
                panel.plot(tops, rows["value"], label=plain(method), **sheet.looks[method].curve)
        if len(sizes):
            panel.axhline(sizes["gold_genes"] / sizes["tested_genes"], **GUIDE)
        panel.set(title=f"Cells downsized: {name}", xlabel="Top genes")
        columns = [(each, "gold_share", {"condition": name, "test": each}) for each in sheet.tests]
        panels.dot_panels(scores, sheet, columns, sharex=True)
    grid[0].set_ylabel("Share that is gold")
    panels.legend_beside(grid[-1])


SUITE = Suite(
    title="Gold-standard DE genes",
    paper="PLS",
    question="How many of the genes that rank first in a DE test were confirmed by another "
    "experiment? The counts of none, half or all of the cells are scaled down at random.",
    reading="Higher is better. The gold list holds only some of the true DE genes, so no method "
    "comes near 1.",
    conditions={
        name: partial(downsized, share=share)
        for name, share in (("none", 0), ("half", 0.5), ("all", 1))
    },
    settings=Settings,
    measure=measure,
    survey=survey,
    tests=True,
    metrics=(
        Metric("gold_share", "Share that is gold", "Among the top genes by p-value.", 1, (0, 1)),
        Metric("gold_genes", "Gold genes", "Gold genes that pass the filter.", None, (0, np.inf)),
        Metric("tested_genes", "Tested genes", "Genes that pass the filter.", None, (0, np.inf)),
    ),
    headlines=(("all", "gold_share"),),
    positive=Control("shuffled values, with the gold genes raised in one group", _gold_shifted),
    negative=SHUFFLED,
    draw=draw,
)
