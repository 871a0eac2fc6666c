"""The cases that more than one suite uses."""

from collections.abc import Iterator
from functools import partial
from math import ceil

import pandas as pd
from anndata import AnnData

from scnormbench.arrays import Floats, Ints
from scnormbench.datasets.definition import QC_PRESETS
from scnormbench.datasets.qc import apply_qc, passing
from scnormbench.errors import InputError, NotApplicable
from scnormbench.experiment.case import Case, genes_to_score
from scnormbench.experiment.source import Source
from scnormbench.experiment.suite import OBSERVED
from scnormbench.matrix.values import Stored
from scnormbench.simulation.null import synthetic_null

ONE_TYPE_TRUTH = {"obs.one_type": "The cells of one type"}
NULL_TRUTH = {"layers.log_share": "The true log expression"}


def observed(source: Source) -> Case:
    """The data set as it is. `truth.obs["one_type"]` marks the cells of one type."""
    case = Case.of("observed", source.data)
    case.truth.obs["one_type"] = source.one_type()
    return case


def one_type_counts(source: Source) -> AnnData:
    if source.one_type().all():
        return source.data
    return source.once("one_type", lambda: apply_qc(source.data[source.one_type()].copy()))


def synthetic_nulls(source: Source) -> Iterator[Case]:
    """Each replicate's null. `truth.layers["log_share"]` is the true log expression."""
    for replicate in range(source.design.replicates):
        name = f"null{replicate}"
        if not (case := source.stored(name)):
            counts, scored, log_shares = source.once(name, partial(_draw_null, source, replicate))
            case = Case.of(name, counts, scored)
            case.truth.layers["log_share"] = log_shares
        yield case


def per_replicate(total: int, source: Source) -> int:
    """Each replicate's part of a number of partitions."""
    return ceil(total / source.design.replicates)


def _draw_null(source: Source, replicate: int) -> tuple[AnnData, Ints, Floats]:
    source.require_counts()
    design, template = source.design, source.whole.uns["before_qc"]
    matrix, log_shares = synthetic_null(
        source.stream("null", replicate),
        template["depths"],
        template["gene_totals"],
        n_cells=design.null_cells,
        n_genes=min(design.null_genes, len(template["gene_totals"])),
        sigma=design.null_sigma,
    )
    own, floor = source.dataset.thresholds, QC_PRESETS["normalisr"]
    of_genes = {
        key: max(getattr(own, key), getattr(floor, key)) for key in ("gene_cells", "gene_share")
    }
    least = own.model_copy(update=of_genes)
    try:
        cells, genes = passing(Stored(matrix), least)
    except InputError as error:
        raise NotApplicable(f"the synthetic null is too sparse: {error}") from error
    counts = AnnData(
        Stored(matrix).take(cells, genes).matrix,
        obs=pd.DataFrame(index=[f"cell{cell}" for cell in cells]),
        var=pd.DataFrame(index=[f"gene{gene}" for gene in genes]),
    )
    scored = genes_to_score(counts, design.scored_genes)
    return counts, scored, log_shares(genes[scored])[cells]


def shared_cases(family: str, source: Source) -> Iterator[Case]:
    """The cases of one of the `SHARED_FAMILIES`."""
    source.require_counts()
    yield from [Case.of(OBSERVED, source.data)] if family == OBSERVED else synthetic_nulls(source)
