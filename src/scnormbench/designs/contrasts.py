"""The comparisons that a user asks for, checked for what would make them meaningless."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.arrays import Bools, Floats
from scnormbench.datasets.definition import Dataset
from scnormbench.datasets.prepare import SAMPLE_NOTE
from scnormbench.datasets.selection import as_labels, existing_label
from scnormbench.designs.references import control_among, in_order
from scnormbench.errors import InputError, some_of
from scnormbench.matrix.cell_values import NO_LABEL, SLOPE, cell_column, design_matrix
from scnormbench.matrix.covariates import Absorbed
from scnormbench.matrix.parts import detecting_cells, rows_of

MIN_GROUP_CELLS = 10
MOST_GROUPS, MOST_SUBSETS = 50, 200
# In fewer cells than this a gene can tell no groups apart, and only lengthens the tail.
MIN_GENE_CELLS = 10
FEWEST_GENES = 10
# The only subset of a study that has no `by`, and the reference that is all other groups.
ALL_CELLS, REST = "all", "rest"


@dataclass(frozen=True, eq=False)
class Part:
    """Cells that are normalized and tested together: a subset, or two of its groups.

    `cells` and `genes` mark those of the whole matrix, and `labels` has a row for each marked cell.
    Each of `cases` is a group to compare with `reference`, or with all other cells if that is None.
    In a trend, the only case is the name of its column. `problem` says why it cannot be tested.
    """

    subset: str
    labels: pd.DataFrame
    cells: Bools
    genes: Bools
    cases: list[str]
    reference: str | None
    problem: str = ""

    @property
    def trend(self) -> Floats | None:
        return self.labels["trend"].to_numpy() if "trend" in self.labels else None

    @property
    def contrast(self) -> str:
        """The title of its only contrast, or nothing if each group faces the rest."""
        return self.title(self.cases[0]) if self.reference or self.trend is not None else ""

    def title(self, case: str) -> str:
        is_trend = self.trend is not None
        return f"trend in {case}" if is_trend else f"{case} vs {self.reference or REST}"

    def sides(self, case: str) -> tuple[str, str]:
        """Where a gene is higher if its change is positive, and where if it is negative."""
        if self.trend is not None:
            return f"high {case}", f"low {case}"
        return case, self.reference or REST

    def direction(self, case: str) -> str:
        if self.trend is not None:
            return f"A positive log fold change means a rise with {case}, and is per unit of it."
        other = self.reference or "all other cells"
        return f"A positive log fold change means higher in {case} than in {other}."

    def in_case(self, case: str) -> Bools:
        """In a trend, the cells above its mean."""
        if self.trend is not None:
            return self.trend > self.trend.sum() / max(len(self.trend), 1)
        return (self.labels["group"] == case).to_numpy()


@dataclass(frozen=True, eq=False)
class Study:
    """`labels` has a row for each of the `cells` that take part, and a column for each role.

    The roles are `group`, `trend`, `sample`, `subset`, and those of `batches_in` and `slopes_in`.
    """

    dataset: Dataset
    labels: pd.DataFrame
    cells: Bools
    parts: list[Part]
    notes: list[str]

    @cached_property
    def testable(self) -> list[Part]:
        """The largest first."""
        parts = [part for part in self.parts if not part.problem]
        return sorted(parts, key=lambda part: -len(part.labels))


def batches_in(labels: pd.DataFrame) -> list[str]:
    return [role for role in labels if role.startswith("batch")]


def slopes_in(labels: pd.DataFrame) -> list[str]:
    return [role for role in labels if role.endswith(SLOPE)]


def nuisance(labels: pd.DataFrame) -> Floats | None:
    """The batches and covariates, as columns of a design."""
    return design_matrix(labels, batches_in(labels), slopes_in(labels))


def is_confounded(labels: pd.DataFrame, predictor: Bools | Floats) -> bool:
    columns = nuisance(labels)
    return columns is not None and Absorbed.of(columns, len(labels)).determines(predictor)


def read_study(data: AnnData, dataset: Dataset) -> Study:
    """Raises `InputError` unless some part of it can be tested."""
    sampled = [data.uns[SAMPLE_NOTE]] if SAMPLE_NOTE in data.uns else []
    notes = list(sampled)
    labels, cells = _read_labels(data.obs, dataset, notes)
    try:
        contrasts = _choose_contrasts(labels[cells], dataset, notes)
    except InputError as error:
        raise InputError("; ".join([str(error), *sampled])) from error
    if reference := contrasts[0][1]:
        named = [reference, *(cases[0] for cases, _ in contrasts)]
        cells = cells & labels["group"].isin(named).to_numpy()
    # With the user's own names, for the message about a column that cannot play its role.
    design_matrix(data.obs, dataset.batches, dataset.covariates, np.flatnonzero(cells))
    for role in slopes_in(labels):
        amounts = data.obs[dataset.study_columns[role]].astype(object).where(cells)
        labels[role] = amounts.astype(np.float64)
    if dataset.trend:
        labels["trend"] = pd.to_numeric(labels["group"].where(cells)).astype(np.float64)
    parts = []
    for subset, members in _subsets(labels, cells, dataset).items():
        genes = detecting_cells(rows_of(data).take(members)) >= MIN_GENE_CELLS
        for cases, reference in contrasts:
            own = cells & members
            if reference:
                own &= labels["group"].isin([*cases, reference]).to_numpy()
            part = Part(subset, labels[own], own, genes, cases, reference)
            parts.append(_checked(part, dataset, notes))
    study = Study(dataset, labels[cells], cells, parts, notes)
    if not study.testable:
        largest = max(parts, key=lambda part: len(part.labels))
        where = f"no value of {dataset.by!r} can be tested. In {largest.subset!r}, "
        raise InputError("; ".join([where * bool(dataset.by) + largest.problem, *sampled]))
    return study


def _read_labels(
    obs: pd.DataFrame, dataset: Dataset, notes: list[str]
) -> tuple[pd.DataFrame, Bools]:
    """As text, for all cells, and the cells that have every one."""
    roles = dataset.study_columns
    for role in ("by", "contrast", "reference", "trend"):
        if getattr(dataset, role) and not dataset.group:
            raise InputError(f"{role} needs the column of the groups; name it with --group")
    if sum(map(bool, (dataset.contrast, dataset.reference is not None, dataset.trend))) > 1:
        raise InputError("contrast, reference and trend each say what to compare; give only one")
    labels = pd.DataFrame(
        {role: as_labels(cell_column(obs, column)) for role, column in roles.items()}, obs.index
    )
    unlabelled = labels.isin(NO_LABEL)
    notes += [
        f"{number} of {len(obs)} cells have no label in {roles[str(role)]!r} and are left out"
        for role, number in unlabelled.sum().items()
        if number
    ]
    if unlabelled.any(axis=1).all():
        raise InputError(f"no cell has a label in every one of {list(roles.values())}")
    return labels, ~unlabelled.any(axis=1).to_numpy()


def _subsets(labels: pd.DataFrame, cells: Bools, dataset: Dataset) -> dict[str, Bools]:
    if not dataset.by:
        return {ALL_CELLS: np.ones(len(labels), dtype=bool)}
    names = in_order(labels["subset"][cells].unique().tolist())
    if len(names) > MOST_SUBSETS:
        raise InputError(
            f"column {dataset.by!r} has {len(names)} different values ({some_of(names)}), more "
            f"than the {MOST_SUBSETS} that --by allows; name the column of the cell types"
        )
    return {name: (labels["subset"] == name).to_numpy() for name in names}


def _choose_contrasts(
    labels: pd.DataFrame, dataset: Dataset, notes: list[str]
) -> list[tuple[list[str], str | None]]:
    """The cases and the reference of each part of a subset."""
    if not (column := dataset.group):
        return [([], None)]
    groups = in_order(labels["group"].unique().tolist())
    if len(groups) < 2:
        raise InputError(f"column {column!r} has only the group {groups[0]!r}; two are needed")
    is_numeric = np.isfinite(pd.to_numeric(groups, errors="coerce")).all()
    if dataset.trend:
        if not is_numeric:
            raise InputError(f"a trend needs plain numbers, but {column!r} has: {some_of(groups)}")
        return [([column], None)]
    if dataset.contrast:
        case, other = (existing_label(value, groups, column) for value in dataset.contrast)
        return [([case], other)]
    if len(groups) > MOST_GROUPS:
        raise InputError(
            f"column {column!r} has {len(groups)} different values ({some_of(groups)}), more than "
            f"the {MOST_GROUPS} groups allowed; name another column, or two values with --contrast"
            + ", or test it with --trend"
            * bool(is_numeric)
        )
    if dataset.reference is None:
        reference = control_among(groups) or (groups[0] if len(groups) == 2 else None)
    elif dataset.reference == REST and REST not in groups:
        reference = None
    else:
        reference = existing_label(dataset.reference, groups, column)
    if reference:
        return [([case], reference) for case in groups if case != reference]
    if is_numeric and dataset.reference is None:
        notes.append(
            f"each value of {column!r} is compared with the rest. If they are doses or times, give "
            "--trend, or name the control with --reference"
        )
    return [(sorted(groups), None)]


def _checked(part: Part, dataset: Dataset, notes: list[str]) -> Part:
    """With its problem, or else without the cases that are too small to face the rest."""
    if not part.cases:
        return part
    sizes = {case: int(part.in_case(case).sum()) for case in part.cases}
    if part.contrast:
        (size,) = sizes.values()
        sizes = dict(zip(part.sides(part.cases[0]), (size, len(part.labels) - size), strict=True))
    small = {
        group: f"group {group!r} of {dataset.group!r} has only {size} cells; a test needs "
        f"{MIN_GROUP_CELLS}"
        for group, size in sizes.items()
        if size < MIN_GROUP_CELLS
    }
    if len(sizes) - len(small) < 2:
        return replace(part, problem=next(iter(small.values())))
    if (n_genes := part.genes.sum()) < FEWEST_GENES:
        return replace(part, problem=f"only {n_genes} genes are in {MIN_GENE_CELLS} cells or more")
    where = f"in {part.subset}, " * bool(dataset.by)
    notes += [f"{where}{text}, so it counts only among the rest" for text in small.values()]
    part = replace(part, cases=[case for case in part.cases if case not in small])
    try:
        return replace(part, problem=_confounding(part, dataset))
    except InputError as error:
        return replace(part, problem=str(error))


def _confounding(part: Part, dataset: Dataset) -> str:
    for case in part.cases:
        if is_confounded(part.labels, part.in_case(case) if part.trend is None else part.trend):
            named = [f"the batch column {column!r}" for column in dataset.batches]
            named += [f"the covariate {column!r}" for column in dataset.covariates]
            return (
                f"{part.title(case)} is confounded with {' and '.join(named)}: the group of every "
                "cell follows from that, so no test can tell their effects apart"
            )
    return ""
