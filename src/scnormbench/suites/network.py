"""Does co-expression recover known gene programmes? (Normalisr, Fig. 7)"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from anndata import AnnData

from scnormbench.datasets.selection import has_label
from scnormbench.designs.case import Case, detection_rates
from scnormbench.designs.source import Source
from scnormbench.errors import InputError, NotApplicable
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.gene_names import find_genes, symbols
from scnormbench.matrix.values import spans
from scnormbench.methods.result import Normalized
from scnormbench.networks.gene_sets import NoSharedGenes, read_gmt
from scnormbench.networks.sources import check_choice, load_gene_sets
from scnormbench.plotting import network_suite
from scnormbench.scoring import networks
from scnormbench.scoring.controls import SHUFFLED, known_log_values
from scnormbench.scoring.metric import Metric
from scnormbench.scoring.screens import LINEAR_TESTS, add_batches
from scnormbench.scoring.suite import Control, Suite

MIN_CELLS = 30


@dataclass(frozen=True)
class Settings:
    """Gene sets come from `gene_sets_file`, from GO's two files, or by fetching for `organism`.

    `focus_term` is the programme that should lead in the end. `markers` should be higher in the
    network's cells than in the other group of the data set's contrast.
    """

    organism: str = ""
    ontology_file: str = ""
    annotations_file: str = ""
    gene_sets_file: str = ""
    pathways_file: str = ""
    max_q: float = 0.05
    max_genes: int = 2000
    min_detection: float = 0.02
    rounds: int = 2
    remove: tuple[str, ...] = ()
    focus_term: str = "GO:0002376"
    markers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_choice(*self.sources)
        if not 0 < self.max_q < 1 or self.rounds < 0 or self.max_genes < 10:
            raise InputError("network needs max_q between 0 and 1, rounds ≥ 0 and max_genes ≥ 10")

    @property
    def sources(self) -> tuple[str, str, str, str]:
        return self.gene_sets_file, self.ontology_file, self.annotations_file, self.organism


def _case(source: Source, settings: Settings) -> Case:
    """All cells are normalized together. The network is that of one type's most detected genes."""
    data, one_type = source.data, source.one_type()
    detection = detection_rates(data[one_type])
    top = np.argsort(-detection, kind="stable")[: settings.max_genes]
    top = top[detection[top] > settings.min_detection]
    if one_type.sum() < MIN_CELLS or len(top) < 10:
        raise NotApplicable(f"a network needs {MIN_CELLS} cells of one type and 10 detected genes")
    markers = find_genes(data.var, settings.markers)
    scored = np.union1d(top, markers[markers >= 0])
    case = Case.of("observed", data, scored)
    case.truth.var["symbol"] = symbols(data.var)[scored]
    case.truth.var["detection"] = detection[scored]
    case.truth.var["marker"] = np.isin(scored, markers)
    case.truth.obs["one_type"] = one_type
    case.truth.obs["other_type"] = _other_type(source) & ~one_type
    add_batches(case, source)
    return case


def _other_type(source: Source) -> np.ndarray:
    try:
        contrast = source.contrast()
    except NotApplicable:
        return np.zeros(source.data.n_obs, dtype=bool)
    return has_label(source.data.obs, source.entry["group"], contrast)


def with_gene_sets(source: Source, settings: Settings) -> Iterator[Case]:
    case = _case(source, settings)
    var = source.data.var.loc[case.truth.var_names]
    try:
        sets = load_gene_sets(var, *settings.sources)
        pathways = read_gmt(Path(settings.pathways_file), var) if settings.pathways_file else None
    except NoSharedGenes as reason:
        raise NotApplicable(str(reason)) from reason
    if sets is None:
        raise NotApplicable(
            "this needs gene sets: organism, gene_sets_file, or ontology_file and annotations_file"
        )
    for term in settings.remove:
        sets.find(term)
    for name, collection in (("gene_sets", sets), ("pathways", pathways)):
        if collection is not None:
            case.truth.varm[name] = collection.members.tocsr()
            case.truth.uns[name] = collection.names.to_frame("name")
    yield case


def _planted(counts: Counts, truth: AnnData, rng: np.random.Generator) -> Normalized:
    """Each small gene set shares a factor. Without sets, every tenth gene does."""
    if "gene_sets" in truth.varm:
        members = truth.varm["gene_sets"]
        members = members[:, members.getnnz(axis=0) <= networks.SMALL_SET]
    else:
        members = np.arange(truth.n_vars)[:, None] % 10 == np.arange(10)
    values = rng.normal(size=truth.shape)
    for cells in spans(truth.n_obs, members.shape[1]):
        values[cells] += (members @ rng.normal(size=(members.shape[1], len(values[cells])))).T
    return known_log_values(counts, truth, values)


SUITE = Suite(
    title="Co-expression network",
    paper="Normalisr",
    question="Within one cell type, which genes vary together, and do they share a function? "
    "Housekeeping programmes dominate at first, so the top one is removed, round by round.",
    reading="After the removals, the top terms should be particular to the cell type. A higher "
    "enrichment of strong edges within gene sets is better. Many edges alone are no merit.",
    conditions={
        "observed": lambda source, settings: [_case(source, settings)],
        "programmes": with_gene_sets,
    },
    settings=Settings,
    measure=networks.measure,
    tests=LINEAR_TESTS[:1],
    metrics=(
        Metric("edges", "Edges", "Gene pairs that are linked in the network.", None, (0, np.inf)),
        Metric("cells_dropped", "Cells dropped", "By the method, as outliers.", None, (0, np.inf)),
        Metric(
            "markers_up",
            "Markers up",
            "Share of the markers that are higher than in the other group, at q ≤ 0.05.",
            1,
            (0, 1),
        ),
        Metric(
            "edge_enrichment",
            "Edges within gene sets",
            f"How much more often than chance the {networks.SCORED_EDGES} strongest pairs share a "
            f"set of at most {networks.SMALL_SET} genes, before any removal.",
            np.inf,
            (0, np.inf),
        ),
        Metric(
            "focus_share",
            "Terms in focus",
            "Share of the top four terms whose principal genes are mostly of `focus_term`, by "
            "default the immune system. Pooled, it is that of the last round.",
            None,
            (0, 1),
        ),
        Metric(
            "enriched_sets",
            "Gene sets rich in edges",
            "Sets with more edges than random ones, at a Bonferroni p ≤ 0.05, after the removals.",
            None,
            (0, np.inf),
        ),
        Metric("enriched_pathways", "Pathways rich in edges", "The same.", None, (0, np.inf)),
    ),
    headlines=(("programmes", "edge_enrichment"),),
    positive=Control("noise in which the genes of each set share a factor", _planted),
    negative=SHUFFLED,
    draw=network_suite.draw,
)
