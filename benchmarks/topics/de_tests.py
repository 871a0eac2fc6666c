"""Tests of differential expression beside their peers. Normalizing is not timed.

brisc's `find_markers` only compares detection rates, so it shows the cost of one pass.
"""

from functools import partial

import numpy as np
from inputs import FILTERED, LARGE, PBMC3K, SMALL, in_case
from peers_in_r import in_r
from race import Race, Side

from topics.methods import log10_p, scanpy_log1p

SIMPLE = ("welch", "wilcoxon", "linear", "linear_depth")
FORMS = ("pflog", "normalisr", "pearson_residuals")


def ours(method, test, data, batches=1):
    import scnormbench as snb

    result, case = snb.normalize(data, method), in_case(data)
    batch = np.random.default_rng(0).integers(batches, size=data.n_obs).astype(str)
    return lambda: snb.de(result, case, test, batch=batch if batches > 1 else None)["p"]


def clusters(data):
    return np.random.default_rng(0).integers(30, size=data.n_obs)


def many(method, test, kind, data):
    """30 clusters against the rest, or so many random splits."""
    import scnormbench as snb
    from scnormbench.association.interface import Comparison
    from scnormbench.association.registry import find_test

    result = snb.normalize(data, method)
    if kind == "clusters":
        groups = clusters(data)[:, None] == np.arange(30)
    else:
        groups = np.random.default_rng(0).random((data.n_obs, kind)) < 0.3
    groups = groups[data.obs_names.get_indexer(result.counts.obs.index)]
    comparison = Comparison(result, groups, np.arange(result.values.shape[1]))
    return lambda: find_test(test).run(comparison)


def labelled_logs(data, by_cluster):
    logs = scanpy_log1p(False, data)()
    logs.obs = logs.obs[[]].assign(label=(clusters if by_cluster else in_case)(data).astype(str))
    logs.strings_to_categoricals()
    logs.uns.clear()
    return logs


def scanpy(test, by_cluster, data):
    import scanpy as sc

    logs, groups = labelled_logs(data, by_cluster), "all" if by_cluster else ["True"]
    method = {"welch": "t-test"}.get(test, test)
    return lambda: sc.tl.rank_genes_groups(
        logs, "label", groups=groups, method=method, tie_correct=True
    )


def illico(test, by_cluster, data):
    from illico import asymptotic_wilcoxon

    logs = labelled_logs(data, by_cluster)
    return lambda: asymptotic_wilcoxon(logs, True, "label", precompile=False)


def pdex(test, by_cluster, data):
    import pdex

    logs = labelled_logs(data, by_cluster)
    return lambda: pdex.pdex(logs, "label", reference="False", threads=1, is_log1p=True)


def brisc(test, by_cluster, data):
    import polars as pl
    from brisc import SingleCell

    logs = labelled_logs(data, by_cluster)
    obs = pl.DataFrame({"cell": list(logs.obs_names), "label": list(logs.obs["label"])})
    var = pl.DataFrame({"gene": list(logs.var_names)})
    cells = SingleCell(X=logs.X, obs=obs, var=var, num_threads=1).skip_qc()
    return lambda: cells.find_markers("label", QC_column=None, num_threads=1)


def against(peer, test, by_cluster, matrix, target):
    name = peer.__name__
    side = (
        partial(many, "log1p_cp10k", test, "clusters")
        if by_cluster
        else partial(ours, "log1p_cp10k", test)
    )
    return Race(
        test + ", 30 clusters" * by_cluster + f", {name}" * (peer is not scanpy),
        Side(matrix, side),
        Side(matrix, partial(peer, test, by_cluster), name, name),
        target,
    )


def in_batches(test, matrix, batches, target=None):
    side = partial(ours, "log1p_pf", test)
    return Race(
        f"{test}, {batches} batches",
        Side(matrix, partial(side, batches=batches)),
        Side(matrix, partial(side, batches=5), "5 batches"),
        target,
    )


RACES = [
    *(
        against(peer, test, by_cluster, matrix, target)
        for peer, test, target in (
            (scanpy, "welch", 2),
            (scanpy, "wilcoxon", 8),
            (illico, "wilcoxon", 2),
            (pdex, "wilcoxon", 2),
            (brisc, "welch", None),
        )
        for by_cluster in (False, True)[: 1 if peer is pdex else 2]
        for matrix in (PBMC3K, SMALL)
    ),
    *(
        Race(
            f"{test}, {splits} splits of {method}",
            Side(PBMC3K, partial(many, method, test, splits)),
            Side(PBMC3K, partial(many, "log1p_cp10k", test, 1), "1 split of log1p_cp10k"),
        )
        for test in SIMPLE
        for method, splits in [("log1p_cp10k", 200), *((form, 20) for form in FORMS)]
    ),
    *(in_batches("nb_score", matrix, 100, 1 / 5) for matrix in (PBMC3K, SMALL)),
    in_batches("linear", LARGE, 100),
    in_batches("edger_qlf", LARGE, 100),
    in_batches("deseq2_wald", FILTERED, 100),
    Race(
        "edger_qlf",
        Side(FILTERED, partial(ours, "raw", "edger_qlf"), compared=log10_p),
        Side(FILTERED, partial(in_r, "edger_qlf"), "R edgeR", compared=log10_p, by_path=True),
        target=3,
    ),
    Race("edger_qlf, memory", Side(LARGE, partial(ours, "raw", "edger_qlf"))),
]
