"""scKWARN, the PLS method, and the smoother and the clustering that they use."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import toy_counts

import scnormbench as snb
from scnormbench.methods.size_factors import clustering, smoother
from scnormbench.methods.size_factors.bandwidths import (
    direct_plug_in,
    rule_of_thumb,
    sheather_jones,
)
from scnormbench.methods.size_factors.pls_fuzzy import mid_quartile_bounds
from scnormbench.methods.size_factors.smoother import smoothed_deviations


def two_cell_types():
    counts = toy_counts(n_cells=260)
    dense = counts.X.toarray()
    dense[counts.obs["group"] == "b", :40] *= 8
    counts.X = sparse.csr_matrix(dense)
    return counts


@pytest.mark.parametrize("cutoff", [1.5, 2.0])
@pytest.mark.parametrize("bandwidth", [1e-13, 0.05, 0.73, 50])
def test_the_smoother_equals_the_sum_over_all_pairs(cutoff, bandwidth):
    rng = np.random.default_rng(0)
    scores = np.concatenate([rng.normal(size=40), rng.integers(0, 3, 40)])
    present = rng.random((80, 6)) < 0.6
    logs = sparse.csr_matrix(present, dtype=float)
    logs.data = np.log(rng.integers(1, 5, logs.nnz))

    distances = np.abs(scores[:, None] - scores) / bandwidth
    kernel, dense = np.exp(-0.5 * distances**2) * (distances < cutoff), logs.toarray()
    means = np.broadcast_to(dense.sum(axis=0) / present.sum(axis=0), dense.shape)
    expected = (kernel @ dense)[present] / (kernel @ present)[present] - means[present]
    ours = smoothed_deviations(logs, scores, lambda *_: np.full(6, float(bandwidth)), cutoff)
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-5)


def test_smoothing_in_several_passes_changes_nothing(monkeypatch):
    whole = snb.normalize(toy_counts(), "pls_fuzzy").size_factors
    monkeypatch.setattr(smoother, "ENTRIES_A_PASS", 4000)
    np.testing.assert_allclose(snb.normalize(toy_counts(), "pls_fuzzy").size_factors, whole)


def test_bandwidths_equal_those_of_r():
    """From `bw.SJ` and `bw.nrd0` in R 4.2.2. The first stops within 1% or so of its root."""
    steps = np.arange(1, 61)
    sample, bounds = np.sort(np.sin(steps) ** 3 + steps / 50), np.array([0, 60])
    assert sheather_jones(sample, bounds)[0] == pytest.approx(0.3607200166, rel=0.02)
    assert rule_of_thumb(sample, bounds)[0] == pytest.approx(0.2624744053)


@pytest.mark.parametrize("rule", [direct_plug_in, sheather_jones])
def test_bandwidths_are_optimal_for_a_normal_sample_and_fall_back_on_ties(rule):
    normal = np.sort(np.random.default_rng(0).normal(0, 3, 20_000))
    mostly_tied, constant = [0, 1, 1, 1, 1, 1, 1, 4], [-0.1] * 3
    ours = rule(np.concatenate([normal, mostly_tied, constant]), np.cumsum([0, 20_000, 8, 3]))
    assert ours[0] == pytest.approx(3 * (4 / 3 / 20_000) ** 0.2, rel=0.05)
    assert ours[1:] == pytest.approx([0.9 * np.std(mostly_tied, ddof=1) / 8**0.2, 0.09 / 3**0.2])


def test_mid_quartile_intervals_cover_the_truth():
    # Four equally likely values have mid-quartiles halfway between neighbours.
    values = np.random.default_rng(0).integers(1, 5, (2000, 400)).astype(float)
    lower, upper = mid_quartile_bounds(sparse.csr_matrix(values))
    truth = [1.5, 2.5, 3.5]
    assert ((lower < truth) & (truth < upper)).mean(axis=0) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        ("pls_fuzzy", {}),
        ("pls_fuzzy", {"clusters": "group"}),
        ("pls_fuzzy_released", {}),
        ("sckwarn", {}),
        ("sckwarn", {"conditions": "group"}),
    ],
)
def test_factors_follow_the_truth_in_any_cell_order(method, parameters):
    counts = toy_counts()
    factors = snb.normalize(counts, method, **parameters).size_factors
    assert np.corrcoef(np.log(factors), np.log(counts.obs["true_factor"]))[0, 1] > 0.9
    backwards = snb.normalize(counts[::-1].copy(), method, **parameters).size_factors
    np.testing.assert_allclose(backwards[::-1], factors, rtol=1e-6)


@pytest.mark.parametrize(("method", "name"), [("pls_fuzzy", "clusters"), ("sckwarn", "conditions")])
def test_groups_are_put_on_one_scale(method, name):
    counts = toy_counts()
    dense = counts.X.toarray()
    dense[1::2] = 3 * dense[::2]
    counts.X = dense
    factors = snb.normalize(counts, method, **{name: "group"}).size_factors
    np.testing.assert_allclose(factors[1::2] / factors[::2], 3, rtol=0.01)


def test_sckwarn_blocks_depend_on_the_seed_alone():
    counts = toy_counts(n_genes=100)
    first, again, other = (
        snb.normalize(counts, "sckwarn", block_size=60, seed=seed).size_factors
        for seed in (0, 0, 1)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)
    assert np.corrcoef(first, other)[0, 1] > 0.9


def test_a_cell_of_single_counts_stops_the_pls_method():
    counts = toy_counts()
    counts.X = counts.X.toarray()
    counts.X[0] = counts.X[0] > 0
    with pytest.raises(snb.NotApplicable, match="all equal"):
        snb.normalize(counts, "pls_fuzzy")


@pytest.mark.parametrize("landmarks", [3000, 150])
@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        ("pls_fuzzy", {"auto_cluster": True}),
        ("pls_fuzzy_released", {}),
        ("scran", {"auto_cluster": True}),
    ],
)
def test_automatic_clusters_are_the_cell_types(method, parameters, landmarks, monkeypatch):
    monkeypatch.setattr(clustering, "LANDMARKS", landmarks)
    counts = two_cell_types()
    found = snb.normalize(counts, method, **parameters)
    table = pd.crosstab(found.cell_info["cluster"], counts.obs["group"].to_numpy())
    assert sorted(table.to_numpy().ravel()) == [0, 0, 130, 130]
    given = snb.normalize(counts, method, clusters=found.cell_info["cluster"])
    np.testing.assert_array_equal(found.size_factors, given.size_factors)
