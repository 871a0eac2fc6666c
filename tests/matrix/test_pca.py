import numpy as np
import pytest
from sklearn.decomposition import PCA
from support import toy_counts

import scnormbench as snb
from scnormbench.matrix import pca, values


@pytest.mark.parametrize("shape", [(60, 200), (200, 60)])
@pytest.mark.parametrize("method", ["pflog", "pearson_residuals"])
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
