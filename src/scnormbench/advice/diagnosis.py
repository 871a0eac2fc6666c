"""What in a matrix and its labels bears on the choice of method."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.advice.shares import NOTABLE_FOLD, shifts
from scnormbench.advice.tables import shown_groups
from scnormbench.arrays import Bools
from scnormbench.association.replication import Replication
from scnormbench.datasets.selection import joint_labels
from scnormbench.designs.contrasts import Part, Study, batches_in
from scnormbench.designs.imbalance import Imbalance
from scnormbench.errors import NotApplicable, some_of
from scnormbench.matrix.counts import Counts
from scnormbench.methods.transforms.overdispersion import overdispersion
from scnormbench.models import Model

# Smaller ratios than this are not worth a warning, though the benchmark restores them all.
NOTABLE_DEPTH, NOTABLE_COMPOSITION, NOTABLE_SIZE = 1.1, 1.05, 4
DROPLET_COUNTS = 100
QUANTILES = np.linspace(0, 1, 101)


class Findings(Model):
    """Sentences. `warnings` say that the study, as it was asked for, will mislead."""

    warnings: list[str]
    findings: list[str]


@dataclass(frozen=True)
class Diagnosis:
    """`tables` has `groups`, `depths` and `ranks`, and may have `contrasts`, `batch`, `sample`."""

    findings: Findings
    tables: dict[str, pd.DataFrame]


def diagnose(data: AnnData, study: Study) -> Diagnosis:
    whole = Counts.from_anndata(data)
    counts = whole.subset(np.flatnonzero(study.cells))
    labels, groups = study.labels, shown_groups(study)
    members = dict(sorted(groups.groupby(groups).indices.items()))
    depth = np.sort(whole.depth)[::-1]
    ranks = np.unique(np.geomspace(1, len(depth), 200).round().astype(int))
    tables = {
        "groups": pd.DataFrame(
            {"group": name} | _describe(counts.subset(cells)) for name, cells in members.items()
        ),
        "depths": pd.concat(
            pd.DataFrame({"group": name, "quantile": QUANTILES}).assign(
                depth=np.quantile(counts.depth[cells], QUANTILES)
            )
            for name, cells in members.items()
        ),
        "ranks": pd.DataFrame({"rank": ranks, "depth": depth[ranks - 1]}),
    }
    crossed = {"batch": batches_in(labels), "sample": ["sample"] * ("sample" in labels)}
    for role, columns in crossed.items():
        if columns:
            levels = pd.DataFrame({"group": groups, "level": joint_labels(labels, columns)})
            tables[role] = levels.value_counts(sort=False).rename("cells").reset_index()
    findings = [f"{note[0].upper()}{note[1:]}." for note in study.notes]
    if (depth < DROPLET_COUNTS).mean() > 0.5 and depth[:100].mean() > 20 * np.median(depth):
        findings.append(
            f"This looks like an unfiltered droplet matrix: {(depth < DROPLET_COUNTS).mean():.0%} "
            f"of its barcodes have under {DROPLET_COUNTS} counts. Only empty ones were dropped, so "
            "the advice describes mostly ambient RNA. Use the filtered matrix."
        )
    warnings, compared = list[str](), []
    for part in study.testable if study.dataset.group else ():
        own = (
            counts
            if len(study.parts) == 1
            else counts.subset(np.flatnonzero(part.cells[study.cells]))
        )
        matrix = own.source.take(genes=part.genes)
        for case in part.cases:
            compared.append(
                row := _compare(part, case, Imbalance.measure(matrix, part.in_case(case)))
            )
            found = [*_imbalances(pd.Series(row)), *_replication(part, case, study)]
            if not (found or study.dataset.by):
                found = ["the groups are well balanced in depth, composition and size."]
            where = f" in {part.subset}" * bool(study.dataset.by)
            findings += [f"{part.title(case)}{where}: {text}" for text in found]
        # Groups that each face the rest are cell types themselves.
        if part.contrast and not (study.dataset.by or warnings):
            warnings += _shifted_shares(own, part, study)
    if compared:
        tables["contrasts"] = pd.DataFrame(compared)
    else:
        findings.append("No group was named, so the tests face a twofold imbalance in depth.")
    if "sample" not in labels:
        findings.append(
            "No sample column was named, so p-values describe these cells and not a population of "
            "donors or animals."
        )
    return Diagnosis(Findings(warnings=warnings, findings=findings), tables)


def _shifted_shares(counts: Counts, part: Part, study: Study) -> Iterator[str]:
    (case,), named = part.cases, study.dataset.study_columns.values()
    columns = [column for column in counts.obs if column not in named]
    found = sorted(shifts(counts, part.in_case(case), columns), key=lambda shift: -shift.genes)
    if found:
        shift, sides = found[0], part.sides(case)
        others = some_of(each.column for each in found[1:])
        yield (
            f"The groups hold the values of {shift.column!r} in different shares: {shift.level} is "
            f"{shift.shares[0]:.0%} of {sides[0]} and {shift.shares[1]:.0%} of {sides[1]}. That "
            f"alone moves {shift.genes} genes by over {NOTABLE_FOLD - 1:.0%}, so genes will be "
            "called that change in no cell. If these are cell types, test within each: give "
            f"--by {shlex.quote(shift.column)} (in Python, by={shift.column!r}). If they are "
            "batches, give the column to --batch." + f" The same holds for {others}." * bool(others)
        )


def _describe(counts: Counts) -> dict[str, float]:
    try:
        alpha = overdispersion(counts)
    except NotApplicable:
        alpha = 0.0
    return {
        "cells": counts.shape[0],
        "median_depth": float(np.median(counts.depth)),
        "median_genes": float(np.median(counts.detected)),
        "zeros": 1 - float(counts.detection_rates.mean()),
        "overdispersion": alpha,
    }


def _compare(part: Part, case: str, imbalance: Imbalance) -> dict[str, object]:
    in_case = part.in_case(case)
    return {
        "subset": part.subset,
        "contrast": part.title(case),
        "case": part.sides(case)[0],
        "case_cells": int(in_case.sum()),
        "other_cells": int((~in_case).sum()),
        "depth_ratio": imbalance.depth,
        "composition_ratio": imbalance.composition,
        "saturation": float(np.exp(-np.abs(imbalance.saturation).max())),
        "carrier_genes": int((imbalance.carriers != 1).sum()),
    }


def _imbalances(row: pd.Series) -> Iterator[str]:
    sizes = sorted([row.case_cells, row.other_cells])
    found = []
    if abs(np.log(row.depth_ratio)) > np.log(NOTABLE_DEPTH):
        found.append(
            f"a typical gene has {row.depth_ratio:.2f} times the counts in {row.case}, which "
            "can make unchanged genes look changed"
        )
    if abs(np.log(row.composition_ratio)) > np.log(NOTABLE_COMPOSITION):
        found.append(
            f"{row.carrier_genes} abundant genes differ, so dividing by total counts would move "
            f"every other gene by a factor of {1 / row.composition_ratio:.2f}"
        )
    if row.saturation < 1 / NOTABLE_DEPTH:
        found.append(
            f"the most abundant genes fall short by {1 - row.saturation:.0%} in the deeper group, "
            "as they do when UMIs run out, and that is taken as an effect of depth"
        )
    if sizes[1] > NOTABLE_SIZE * sizes[0]:
        found.append(
            f"the groups have {row.case_cells} and {row.other_cells} cells, and uneven groups make "
            "very small p-values unreliable in some tests"
        )
    return (f"{text}." for text in found)


def _replication(part: Part, case: str, study: Study) -> Iterator[str]:
    labels, in_case = part.labels, part.in_case(case)
    if batches := batches_in(labels):
        levels = joint_labels(labels, batches).to_numpy()
        shares = pd.Series(in_case).groupby(levels).transform("mean")
        if (overlap := shares.var() / pd.Series(in_case, dtype=float).var()) > 0.25:
            yield (
                f"batch explains {overlap:.0%} of which group a cell is in. It enters as a "
                "covariate, which costs about that share of the evidence."
            )
    if "sample" in labels and part.trend is None:
        text, is_notable = _samples(labels["sample"], in_case)
        # One line says it for all subsets that are alike.
        if is_notable or part.subset == study.testable[0].subset:
            yield text


def _samples(names: pd.Series, in_case: Bools) -> tuple[str, bool]:
    """How a test uses them, and whether it has to leave any cells out."""
    samples, levels = pd.factorize(names)
    replication = Replication.of(samples, in_case)
    sizes = replication.in_case.sum(), replication.in_rest.sum()
    text = f"{sizes[0]} and {sizes[1]} samples"
    if min(sizes) < 2:
        return f"{text}. The group is confounded with a single sample.", True
    text += f", of which {replication.in_both.sum()} hold both groups."
    if not replication.has_design:
        return text, True
    text += f" A test of samples is {'paired' if replication.is_paired else 'unpaired'}."
    if not replication.used.all():
        text += f" It leaves out {some_of(levels[~replication.used])}."
    if strays := (replication.used[samples] & ~replication.uses(samples, in_case)).sum():
        text += f" It ignores {strays} stray cell(s) in samples of the other group."
    return text, not replication.uses(samples, in_case).all()
