import numpy as np
import pytest
from anndata import AnnData
from support import real_counts, toy_counts

import scnormbench as snb


def scaled(x, total):
    return x * total / x.sum(axis=1, keepdims=True)


def log1p_pf(x):
    return np.log1p(scaled(x, x.sum(axis=1).mean()))


def centred(z):
    return z - z.mean(axis=1, keepdims=True)


def z_scores(z):
    return (z - z.mean(axis=0)) / np.where(z.any(axis=0), z.std(axis=0), 1)


def alpha(x):
    mean = x.mean(axis=0)
    return np.linalg.lstsq(mean[:, None] ** 2, x.var(axis=0) - mean)[0][0]


def clr(x, axis):
    return np.log1p(x / np.exp(np.log1p(x).mean(axis=axis, keepdims=True)))


@pytest.mark.parametrize(
    ("method", "parameters", "formula"),
    [
        ("raw", {}, lambda x: x),
        ("relative_counts", {}, lambda x: scaled(x, x.sum(axis=1).mean())),
        ("sqrt", {}, np.sqrt),
        ("log1p", {}, np.log1p),
        ("log1p_pf", {}, log1p_pf),
        ("log1p_cp10k", {}, lambda x: np.log1p(scaled(x, 1e4))),
        ("log1p_cpm", {}, lambda x: np.log1p(scaled(x, 1e6))),
        ("scaled_log1p_cp10k", {}, lambda x: z_scores(np.log1p(scaled(x, 1e4)))),
        ("pflog", {}, lambda x: centred(np.log(x + 1 / (4 * alpha(x))))),
        ("pflog1ppf", {}, lambda x: scaled(log1p_pf(x), log1p_pf(x).sum(axis=1).mean())),
        ("centred_log1p_pf", {}, lambda x: centred(log1p_pf(x))),
        (
            "pflog_fixed_k",
            {},
            lambda x: centred(np.log1p(scaled(x, 4 * alpha(x) * x.sum(axis=1).mean()))),
        ),
        ("seurat_clr", {}, lambda x: clr(x, 0)),
        ("seurat_clr", {"margin": 2}, lambda x: clr(x, 1)),
    ],
)
def test_equals_its_dense_formula(method, parameters, formula):
    x = toy_counts(30, 50).X.toarray().astype(float)
    x[:, 3] = 0
    ours = snb.normalize(AnnData(x), method, **parameters).values.block()
    np.testing.assert_allclose(ours, formula(x), rtol=0, atol=1e-10)


def test_scaling_turns_constant_genes_into_zeros():
    proportional = np.outer([1, 3, 7, 11, 13], [1, 2, 4.0])
    assert not snb.normalize(AnnData(proportional), "scaled_log1p_cp10k").values.block().any()


def test_clr_refuses_other_margins():
    with pytest.raises(snb.InputError, match="margin"):
        snb.normalize(toy_counts(5, 5), "seurat_clr", margin=0)


@pytest.mark.parametrize(
    ("method", "expected"), [("sqrt", 3.501), ("pflog1ppf", 2.581), ("pflog_fixed_k", 2.237)]
)
def test_spread_of_gene_variances_on_pbmc3k(method, expected):
    counts = real_counts("pbmc3k")
    values = snb.normalize(counts[:, counts.X.getnnz(axis=0) > 0].copy(), method).values
    variances = np.concatenate([block.var(axis=0) for _, block in values.gene_blocks()])
    assert variances.std() / variances.mean() == pytest.approx(expected, abs=6e-4)


def test_pearson_residuals_equal_scanpys():
    from scanpy.experimental.pp import normalize_pearson_residuals

    counts = toy_counts()
    counts.X = counts.X.astype(float)
    counts.X.data[0] = 5000  # far enough out to be clipped
    counts = counts[:, counts.X.getnnz(axis=0) > 0].copy()
    ours = snb.normalize(counts, "pearson_residuals", theta=30).values.block()
    theirs = normalize_pearson_residuals(counts, theta=30, inplace=False)["X"]
    assert ours.max() == counts.n_obs**0.5
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-10)
