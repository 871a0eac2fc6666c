"""Every size-factor method against its original, and the simple ones against closed forms."""

import numpy as np
import pytest
from anndata import AnnData
from scipy import sparse, stats
from support import REFERENCE_INPUTS, reference_counts, reference_table, toy_counts

import scnormbench as snb
from scnormbench.methods.size_factors.tmm import tmm_factors

# The reference file, the method and its parameters, the largest log error, the least correlation.
ORIGINALS = [
    ("isnorm", "isnorm", {"exclude": False}, 1e-8, 0.9999),
    ("sckwarn", "sckwarn", {}, 0.01, 0.9999),
    ("pls_fuzzy", "pls_fuzzy", {}, 0.03, 0.9995),
    ("pls_fuzzy_released", "pls_fuzzy_released", {"clusters": "group"}, 0.01, 0.9999),
    ("scran", "scran", {}, 1e-8, 0.9999),
    ("scran_clustered", "scran", {"clusters": "group"}, 1e-8, 0.9999),
    ("deseq2", "deseq2", {}, 1e-8, 0.9999),
    ("deseq2_ratio", "deseq2_ratio", {}, 1e-8, 0.9999),
    ("psinorm", "psinorm", {}, 1e-8, 0.9999),
    ("tmm", "tmm", {}, 1e-3, 0.9999),
    ("tmm", "tmm_cpm", {}, 1e-3, 0.9999),
]
ORIGINAL_STOPS = {("pbmc68k", "isnorm"): "there are 14", ("pbmc68k", "deseq2_ratio"): "no gene"}


def from_rows(rows):
    return AnnData(sparse.csr_matrix(np.array(rows, dtype=float)))


@pytest.mark.parametrize("name", REFERENCE_INPUTS)
@pytest.mark.parametrize(("file", "method", "parameters", "error", "correlation"), ORIGINALS)
def test_matches_the_original(name, file, method, parameters, error, correlation):
    counts = reference_counts(name)
    if reason := ORIGINAL_STOPS.get((name, method)):
        with pytest.raises(snb.NotApplicable, match=reason):
            snb.normalize(counts, method, **parameters)
        return
    ours = np.log(snb.normalize(counts, method, **parameters).size_factors)
    expected = np.log(reference_table(name, f"{file}.tsv")["size_factor"])
    np.testing.assert_allclose(ours, expected, rtol=0, atol=error)
    assert np.corrcoef(ours, expected)[0, 1] >= correlation


@pytest.mark.parametrize("method", ["deseq2", "deseq2_ratio", "tmm", "scran"])
def test_multiples_of_one_cell_get_their_multipliers(method):
    multipliers = np.arange(1, 31)
    counts = from_rows(np.outer(multipliers, [3, 0, 1, 7, 20, 4, 4]))
    factors = snb.normalize(counts, method).size_factors
    np.testing.assert_allclose(factors, multipliers / stats.gmean(multipliers))


def test_psinorm_is_the_reciprocal_of_the_pareto_shape():
    rows = np.array([[0, 3, 9, 1], [2, 2, 30, 5], [0, 0, 0, 4]])
    shapes = np.array([stats.pareto.fit(row + 1, floc=0)[0] for row in rows])
    factors = snb.normalize(from_rows(rows), "psinorm").size_factors
    np.testing.assert_allclose(factors, stats.gmean(shapes) / shapes)
    with pytest.raises(snb.NotApplicable, match="1 of 2 cells"):
        snb.normalize(from_rows([[2, 2], [1, 5]]), "psinorm")


def test_tmm_trims_away_genes_that_change():
    before = np.arange(10, 110)
    after = np.where(np.arange(100) < 10, 50 * before, before)
    counts = from_rows([before, after])
    np.testing.assert_allclose(snb.normalize(counts, "tmm").size_factors, 1)

    cpm = np.expm1(snb.normalize(counts, "tmm_cpm").values.block())
    np.testing.assert_allclose(cpm[0], 1e6 * before / np.sqrt(before.sum() * after.sum()))


def test_tmm_gives_1_to_cells_with_nothing_to_compare():
    rows = sparse.csr_matrix([[9, 5, 0, 0], [0, 0, 0, 0], [0, 0, 1, 2]])
    np.testing.assert_array_equal(tmm_factors(rows), 1)


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        ("isnorm", "detection_rate", 90),
        ("isnorm", "detection_rate", float("nan")),
        ("scran", "min_mean", -1),
        ("scran", "max_cluster_size", 20),
        ("scran", "clusters", ["group", "true_factor"]),
        ("sckwarn", "n_genes", 0),
        ("sckwarn", "block_size", 0),
        ("scnorm", "threshold", 0),
        ("scnorm", "max_nonzeros", 0),
    ],
)
def test_a_parameter_out_of_range_is_named(method, name, value):
    with pytest.raises(snb.InputError, match=name):
        snb.normalize(toy_counts(), method, **{name: value})


@pytest.mark.parametrize("method", ["isnorm", "pls_fuzzy", "sckwarn", "scnorm"])
@pytest.mark.parametrize("rows", [[[4]], np.eye(30), np.full((30, 120), 3)])
def test_degenerate_counts_get_a_reason(method, rows):
    with pytest.raises(snb.NotApplicable):
        snb.normalize(from_rows(rows), method)
