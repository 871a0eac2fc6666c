import numpy as np
import pytest
from anndata import AnnData
from scipy import sparse, stats
from support import real_counts

import scnormbench as snb
from scnormbench.association.score.saddlepoint import RESIDUAL_GROWTH, lumps, two_sided_p

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def nb_score(matrix, case, **options):
    result = snb.normalize(AnnData(sparse.csr_matrix(matrix)), "raw")
    return snb.de(result, case, "nb_score", **options)


def assert_calibrated(table):
    p = table["p"][table["tested"]]
    assert 0.025 < (p < 0.05).mean() <= 0.07
    assert (stats.false_discovery_control(p) < 0.05).sum() <= 1


def heavy_tailed(rng, n_cells=400, n_genes=1500):
    """Not negative binomial, and each gene's share depends on the size of the cell."""
    sizes = rng.normal(0, 0.5, (n_cells, 1)) * rng.normal(1, 0.3, n_genes)
    bursts = np.where(rng.random((n_cells, n_genes)) < 0.01, 15, 1)
    return rng.poisson(np.exp(sizes + rng.normal(0, 1.2, n_genes)) * bursts)


def test_the_saddlepoint_follows_a_gamma_tail_that_the_normal_misses():
    exponential = stats.expon.ppf((np.arange(200_000) + 0.5) / 200_000)
    z = np.array([-3, -1, 0, 0.5, 2, 4, 6])
    values, sizes = lumps(exponential[None], RESIDUAL_GROWTH)
    ours = two_sided_p(z, (values.repeat(7, axis=0), sizes), (np.ones((7, 1)), np.array([25.0])))
    below = stats.gamma.cdf(25 + 5 * z, 25)
    np.testing.assert_allclose(ours, 2 * np.minimum(below, 1 - below), rtol=0.02)
    assert 2 * stats.norm.sf(6) < ours[-1] / 1000


@pytest.mark.parametrize(("share", "kept"), [(0.5, 0.25), (0.1, 1), (0.1, 0.5), (0.9, 0.25)])
def test_holds_under_unequal_depth_and_size(share, kept):
    rng = np.random.default_rng(0)
    case = np.arange(400) < 400 * share
    matrix = rng.binomial(heavy_tailed(rng), np.where(case, kept, 1)[:, None])
    assert_calibrated(nb_score(matrix, case))


def test_thinning_many_cells_leaves_genes_that_follow_cell_size_unchanged():
    rng = np.random.default_rng(0)
    logs = rng.normal(0, 0.6, (10_000, 1)) * rng.normal(1, 0.4, 200) + rng.normal(0, 1.3, 200)
    case = np.arange(10_000) % 2 == 0
    matrix = rng.negative_binomial(4, 4 / (4 + np.exp(logs) * np.where(case, 0.25, 1)[:, None]))
    assert (nb_score(matrix, case)["q"] < 0.05).sum() <= 1


def test_abundant_genes_that_change_do_not_drag_the_rest_along():
    rng = np.random.default_rng(0)
    matrix, case = heavy_tailed(rng), np.arange(400) % 2 == 0
    abundant = stats.rankdata(-matrix.sum(axis=0)) <= 150
    table = nb_score(rng.binomial(matrix, np.where(np.outer(case, abundant), 0.4, 1)), case)
    assert_calibrated(table[~abundant])
    assert (table["q"][abundant] < 0.05).mean() > 0.95
    assert table["logfc"][abundant].median() == pytest.approx(np.log(0.4), abs=0.05)
    assert table["logfc"][~abundant].median() == pytest.approx(0, abs=0.02)


def test_holds_with_a_batch_that_nearly_determines_the_group():
    rng = np.random.default_rng(0)
    batch = np.arange(400) < 200
    case = batch ^ (np.arange(400) % 10 == 0)
    kept = np.where(batch[:, None], rng.uniform(0.05, 1, 1500), rng.uniform(0.3, 1, 1500))
    matrix = rng.binomial(heavy_tailed(rng), kept)
    assert_calibrated(nb_score(matrix, case, covariates=batch))
    assert (nb_score(matrix, case)["q"] < 0.05).sum() > 200


def test_genes_with_too_few_expected_counts_are_untested():
    matrix, case = np.full((100, 3), 50), np.arange(100) < 10
    matrix[:, 1], matrix[:, 2] = 2, np.arange(100) % 2
    table = nb_score(matrix, case)
    assert table["tested"].tolist() == [True, True, False]
    assert table.iloc[2, :3].tolist() == [0, 1, 1]
    with pytest.raises(snb.NotApplicable, match="expects 10 counts"):
        nb_score(np.eye(100), case)


def test_holds_on_real_t_cells_at_ten_to_ninety():
    counts = real_counts("pbmc3k")
    matrix = counts.X[(counts.obs["group"] == "T").to_numpy()]
    assert_calibrated(nb_score(matrix, np.random.default_rng(0).random(matrix.shape[0]) < 0.1))
