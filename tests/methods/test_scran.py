import numpy as np
import pytest
from support import toy_counts

import scnormbench as snb
from scnormbench.methods.size_factors.scran_repair import repaired


def test_clusters_keep_strong_de_out_of_the_factors():
    counts = toy_counts(n_cells=240)
    dense = counts.X.toarray()
    in_b = (counts.obs["group"] == "b").to_numpy()
    dense[in_b, :30] *= 20
    counts.X = dense

    def bias(factors):
        errors = np.log(factors / counts.obs["true_factor"])
        return abs(errors[in_b].mean() - errors[~in_b].mean())

    assert bias(dense.sum(axis=1)) > 0.5
    assert bias(snb.normalize(counts, "scran", clusters="group").size_factors) < 0.05


def test_a_large_cluster_is_dealt_in_turn():
    counts = toy_counts(n_cells=250)
    split = snb.normalize(counts, "scran", max_cluster_size=101).size_factors
    dealt = snb.normalize(counts, "scran", clusters=np.arange(250) % 3).size_factors
    np.testing.assert_array_equal(split, dealt)
    assert not np.allclose(split, snb.normalize(counts, "scran").size_factors)


def test_too_few_cells_for_a_pool_gives_the_library_size():
    result = snb.normalize(toy_counts(n_cells=20), "scran")
    ratios = result.size_factors / result.counts.depth
    np.testing.assert_allclose(ratios, ratios[0])


def test_the_repair_equals_that_of_r():
    """From `scuttle::cleanSizeFactors` in R 4.2.2."""
    good = [0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1.1, 1.4, 1.8, 2.3, 3, 4]
    detected = [95, 170, 290, 365, 490, 560, 600, 720, 790, 900, 985, 1100, 40, 300, 5000]
    ours = repaired(np.array([*good, -0.1, 0, -0.2]), np.array(detected))
    np.testing.assert_allclose(ours, [*good, 0.041092004, 0.376275092, 4], rtol=1e-4)


def test_without_a_curve_the_repair_takes_the_smallest_factor():
    ours = repaired(np.array([1.0, 2, 4, -1]), np.array([10, 30, 90, 50]))
    np.testing.assert_array_equal(ours, [1, 2, 4, 1])


def test_very_shallow_cells_are_repaired_and_counted():
    counts = toy_counts()
    depth = np.geomspace(0.0005, 0.3, counts.n_obs)[:, None]
    counts.X = np.random.default_rng(0).binomial(counts.X.toarray(), depth)
    result = snb.normalize(counts, "scran")
    assert result.notes["repaired_cells"] > 0
    assert np.corrcoef(result.size_factors, result.counts.depth)[0, 1] > 0.9


def test_no_gene_above_the_filter_is_the_reason():
    with pytest.raises(snb.NotApplicable, match="min_mean"):
        snb.normalize(toy_counts(), "scran", min_mean=1e6)
