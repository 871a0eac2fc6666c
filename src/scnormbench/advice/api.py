"""`scnormbench.advise`."""

import logging
import warnings
from collections.abc import Iterable, Sequence
from functools import partial

from anndata import AnnData
from scipy import sparse
from tqdm import tqdm

from scnormbench.advice.diagnosis import diagnose
from scnormbench.advice.result import Advice
from scnormbench.advice.whole_run import planned_adviser
from scnormbench.config.loading import load_config
from scnormbench.config.plan import ADVICE_SUITE, make_plan, slug
from scnormbench.datasets.prepare import prepare
from scnormbench.matrix.cell_values import label_text
from scnormbench.matrix.counts import held_matrix, stays_on_disk
from scnormbench.matrix.on_disk import FileRows
from scnormbench.matrix.validation import check_counts_in_blocks
from scnormbench.methods.result import Normalized
from scnormbench.methods.runner import run_method
from scnormbench.reading.annotated import find_counts
from scnormbench.seeds import random_stream

Names = str | Sequence[str] | None


def advise(
    adata: AnnData,
    group: str | None = None,
    *,
    sample: str | None = None,
    by: str | None = None,
    batch: Names = None,
    covariates: Names = None,
    contrast: str | Sequence[object] | None = None,
    reference: object = None,
    trend: bool = False,
    layer: str | None = None,
    assume_counts: bool = False,
    max_cells: int | None = None,
    methods: Names = None,
    tests: Names = None,
    seed: int | None = None,
    cores: int = 1,
    progress: bool = True,
) -> Advice:
    """Choose a method and a test on these cells, and find the genes that differ between the groups.

    The arguments are the flags of `scnormbench run`, and so is the answer for the goal `de`.
    `group`, `sample`, `by`, `batch` and `covariates` name columns of `adata.obs`. The counts are
    found as in `normalize`, and `adata` is not changed.

    The result has the tables `recommendation`, `candidates`, `de`, `untested`, `comparisons`,
    `pools` and `expression`. Printed or displayed, it says what to use and why.
    """
    counts = _own_copy(find_counts(adata, layer, assume_counts=assume_counts))
    if not isinstance(contrast, str | None):
        contrast = [label_text(value) for value in contrast]
    given = {
        "path": "adata",
        "suites": [ADVICE_SUITE],
        "reference": None if reference is None else label_text(reference),
        **{"group": group, "sample": sample, "by": by, "contrast": contrast, "trend": trend},
        **{"batch": batch or None, "covariates": covariates, "max_cells": max_cells},
        **{"methods": methods, "tests": tests, "seed": seed, "cores": cores},
    }
    plan = make_plan(load_config({key: value for key, value in given.items() if value is not None}))
    (dataset,) = plan.datasets.values()
    data = prepare(counts, dataset.definition, random_stream(plan.config.seed, "subsample"))

    def normalize(name: str, cells: AnnData) -> Normalized:
        method = plan.methods[slug(name)]
        return run_method(method.declaration, cells, method.parameters)

    adviser = planned_adviser(plan, data, normalize, cores, partial(_bar, is_shown=progress))
    findings = diagnose(data, adviser.study).findings
    for warning in findings.warnings:
        logging.getLogger("scnormbench").warning("%s", warning)
    planned = {method.name: method for method in plan.methods.values()}
    return Advice(data, adviser.study, planned, findings, adviser.advise())


def _own_copy(counts: AnnData) -> AnnData:
    """As a reader gives them: CSR without stored zeros, under names that differ."""
    if stays_on_disk(counts):
        check_counts_in_blocks(FileRows.of((matrix := counts.X).group), counts.shape, "the matrix")
    else:
        matrix = sparse.csr_matrix(held_matrix(counts), copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    with warnings.catch_warnings(action="ignore"):
        data = AnnData(matrix, counts.obs.copy(), counts.var[[]].copy())
        data.obs_names_make_unique()
        data.var_names_make_unique()
    return data


def _bar(parts: Sequence[object], what: str, *, is_shown: bool) -> Iterable[object]:
    return tqdm(parts, what, disable=not is_shown, bar_format="{desc}: {n}/{total} [{elapsed}]")
