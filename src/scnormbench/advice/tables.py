"""The tables that the advice leaves."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.advice.de import DeAdvice
from scnormbench.advice.delivery import COLUMNS, Delivery, calls
from scnormbench.advice.gate import Candidate
from scnormbench.advice.recommendation import Verdict
from scnormbench.association.group_sums import Groups, sums_by_label
from scnormbench.designs.contrasts import ALL_CELLS, MIN_GENE_CELLS, MOST_GROUPS, Part, Study
from scnormbench.designs.references import in_order
from scnormbench.matrix.parts import rows_of

RECOMMENDATION = ["dataset", "goal", "rank", "method", "test", "score", "reason"]
CANDIDATES = ["goal", "method", "test", "stage", "cells", "fpr", "false_discoveries", "fdp_few"]
CANDIDATES += ["power", "calibrated", "passed", "draws"]
UNTESTED = ["subset", "contrast", "gene", "mean", "detected_case", "detected_reference", "reason"]
WHERE = ["subset", "contrast"]
COUNTED = ["case_cells", "reference_cells", "case_samples", "reference_samples"]
COUNTED += ["genes", "up", "down", "usual_calls", "usual_only"]
COMPARISONS = [*WHERE, "status", "reason", "direction", "case", "reference", "method", "test"]

# A verdict, and the subset and contrast that it is for.
Placed = tuple[Verdict, str, str]


def recommendation(dataset: str, verdicts: Sequence[Placed]) -> pd.DataFrame:
    rows = [
        (dataset, verdict.goal, row.rank, row.method, row.test, row.score, row.reason, *where)
        for verdict, *where in verdicts
        for row in verdict.rows
    ]
    table = pd.DataFrame(rows, columns=RECOMMENDATION + WHERE)
    return table.astype({"rank": "Int64", "score": float})


def candidates(
    shortlists: Mapping[str, Sequence[Candidate]], verdicts: Sequence[Placed]
) -> pd.DataFrame:
    """`shortlists` is by goal."""
    scored = [(goal, "shortlist", pairs, ALL_CELLS, "") for goal, pairs in shortlists.items()]
    scored += [(v.goal, "confirmation", v.confirmed, subset, name) for v, subset, name in verdicts]
    rows = [
        (
            *(goal, pair.method, pair.test, stage, pair.cells),
            *(pair.false_positives.mean(), pair.false_discoveries.mean()),
            pair.false_share.mean() if len(pair.false_share) else np.nan,
            *(pair.mean_power, pair.is_calibrated, pair.passes, len(pair.power), *where),
        )
        for goal, stage, pairs, *where in scored
        for pair in pairs
    ]
    return pd.DataFrame(rows, columns=CANDIDATES + WHERE)


def deliveries(study: Study, advice: DeAdvice) -> Iterator[tuple[Part, Delivery]]:
    """For every part, in the study's order."""
    for part in study.parts:
        answer = advice.answers.get(part)
        yield part, answer.delivery if answer else Delivery.nothing(part, part.problem)


def genes(study: Study, advice: DeAdvice) -> pd.DataFrame:
    return _joined([each.genes for _, each in deliveries(study, advice)], COLUMNS)


def comparisons(study: Study, advice: DeAdvice) -> pd.DataFrame:
    rows = []
    for part, delivery in deliveries(study, advice):
        for case in part.cases:
            title, marks, why = part.title(case), part.in_case(case), delivery.refused.get(case, "")
            row: dict[str, object] = {
                "subset": part.subset,
                "contrast": title,
                "status": "skipped" if why else "tested",
                "reason": why,
                "direction": part.direction(case),
            }
            sides = zip(("case", "reference"), part.sides(case), (marks, ~marks), strict=True)
            for side, name, cells in sides:
                row |= {side: name, f"{side}_cells": cells.sum()}
                if "sample" in part.labels:
                    row[f"{side}_samples"] = part.labels["sample"][cells].nunique()
            rows.append(row | ({} if why else _counted(delivery, title)))
    table = pd.DataFrame(rows, columns=COMPARISONS + COUNTED)
    return table.astype(dict.fromkeys(COUNTED, "Int64"))


def _counted(delivery: Delivery, contrast: str) -> dict[str, object]:
    own, called = delivery.genes.query("contrast == @contrast"), calls(delivery.genes, contrast)
    up = sum(is_up for _, is_up in called)
    row = {"method": own["method"].max(), "test": own["test"].max(), "genes": len(own)}
    row |= {"up": up, "down": len(called) - up}
    if delivery.usual is not None:
        usual = calls(delivery.usual, contrast)
        row |= {"usual_calls": len(usual), "usual_only": len(usual - called)}
    return row


def untested(data: AnnData, study: Study, advice: DeAdvice) -> pd.DataFrame:
    """The other genes of each comparison that ran."""
    tables = []
    for part, delivery in deliveries(study, advice):
        if not (cases := [case for case in part.cases if case not in delivery.refused]):
            continue
        counts = rows_of(data).take(part.cells)
        groups = Groups(np.column_stack([part.in_case(case) for case in cases]))
        *detecting, in_all = groups.detecting(counts)
        means = groups.sums(counts)[-1] / groups.sizes[-1]
        rare = f"detected in under {MIN_GENE_CELLS} cells"
        for case, inside, size in zip(cases, detecting, groups.sizes, strict=False):
            table = pd.DataFrame({"gene": data.var_names, "mean": means}).assign(
                subset=part.subset,
                contrast=part.title(case),
                detected_case=inside / size,
                detected_reference=(in_all - inside) / (groups.sizes[-1] - size),
                reason=np.where(part.genes, "too few counts for the test", rare),
            )
            tested = delivery.genes.loc[delivery.genes["contrast"] == part.title(case), "gene"]
            tables.append(table.loc[~table["gene"].isin(tested), UNTESTED])
    return _joined(tables, UNTESTED)


def expression(
    data: AnnData, study: Study, tested: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each subset's cells pooled by sample and group, and the tested genes' counts per million."""
    keys = pd.DataFrame({"subset": ALL_CELLS, "sample": "", "group": shown_groups(study)})
    keys = keys.assign(**study.labels.filter(["subset", "sample"]))
    order = {group: n for n, group in enumerate(in_order(keys["group"].unique().tolist()))}
    by_pool = keys.assign(order=keys["group"].map(order)).groupby(["subset", "order", "sample"])
    pools = by_pool["group"].agg(group="first", cells="size").reset_index()
    sums = sums_by_label(rows_of(data).take(study.cells), by_pool.ngroup().to_numpy())
    names = pools["sample"] + " (" + pools["group"] + ")"
    pools = pools.assign(
        pool=names.where(pools["sample"] != "", pools["group"]), counts=sums.sum(axis=1)
    )
    tables = []
    for subset, rows in tested.groupby("subset", sort=False):
        own, listed = pools[pools["subset"] == subset], rows["gene"].unique()
        values = sums[np.ix_(own.index, data.var_names.get_indexer(listed))].T
        table = pd.DataFrame((1e6 * values / own["counts"].to_numpy()).round(2), None, own["pool"])
        tables.append(pd.concat([pd.DataFrame({"subset": subset, "gene": listed}), table], axis=1))
    columns = ["subset", "gene", *pools.sort_values(["order", "sample"])["pool"].unique()]
    described = pools[["subset", "pool", "sample", "group", "cells", "counts"]]
    return described, _joined(tables, columns).reindex(columns=columns)


def shown_groups(study: Study) -> pd.Series:
    """Each cell's group. A trend with very many values is cut into tenths, named by their means."""
    labels = study.labels
    if "trend" in labels and labels["group"].nunique() > MOST_GROUPS:
        tenths = labels["trend"].groupby(pd.qcut(labels["trend"], 10, False, duplicates="drop"))
        return tenths.transform("mean").map("{:.4g}".format)
    return labels["group"] if "group" in labels else pd.Series("all cells", labels.index)


def _joined(tables: Sequence[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=columns)
