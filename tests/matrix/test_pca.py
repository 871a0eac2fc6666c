import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from support import toy_counts

import scnormbench as snb
from scnormbench.matrix import pca, values


@pytest.mark.parametrize("shape", [(60, 200), (200, 60)])
@pytest.mark.parametrize("method", ["pflog", "pearson_residuals", "normalisr"])
@pytest.mark.parametrize("large", [False, True])
def test_matches_scikit_learn(shape, method, large, monkeypatch):
    if large:
        monkeypatch.setattr(pca, "DENSE_ENTRIES", 0)
        monkeypatch.setattr(values, "BLOCK_ENTRIES", 5000)
    matrix = snb.normalize(toy_counts(*shape), method).values
    ours = pca.principal_components(matrix, 3)
    expected = PCA(3, svd_solver="full").fit(matrix.block())
    np.testing.assert_allclose(np.abs(ours.loadings.T), np.abs(expected.components_), atol=1e-5)
    np.testing.assert_allclose(ours.variance_shares, expected.explained_variance_ratio_, rtol=1e-6)


@pytest.mark.parametrize("level", [0, 0.1])
@pytest.mark.parametrize("lowered", [(), ("DIRECT_SIDE",), ("DENSE_ENTRIES",)])
def test_equal_cells_have_no_component(level, lowered, monkeypatch):
    for limit in lowered:
        monkeypatch.setattr(pca, limit, 0)
    same = sparse.csr_matrix(np.tile(level * np.arange(40.0), (30, 1)))
    found = pca.principal_components(values.Stored(same), 3)
    assert (found.scores.shape, found.loadings.shape) == ((30, 0), (40, 0))
