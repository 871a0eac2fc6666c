import anndata
import numpy as np
from support import toy_counts

import scnormbench as snb
from scnormbench.cli.main import main


def test_normalize_keeps_the_users_annotations(tmp_path):
    counts = toy_counts()
    counts.obsm["X_umap"] = np.arange(2.0 * counts.n_obs).reshape(-1, 2)
    counts.uns["project"] = "mine"
    counts.write_h5ad(tmp_path / "in.h5ad")
    arguments = ["--method", "pearson_residuals", "--set", "theta=10", "--out"]
    assert main(["normalize", str(tmp_path / "in.h5ad"), *arguments, str(tmp_path / "o.h5ad")]) == 0

    written = anndata.read_h5ad(tmp_path / "o.h5ad")
    expected = snb.normalize(counts, "pearson_residuals", theta=10)
    np.testing.assert_allclose(written.X, expected.values.block())
    assert (written.layers["counts"] != counts.X).nnz == 0
    assert list(written.obs["group"]) == list(counts.obs["group"])
    np.testing.assert_array_equal(written.obsm["X_umap"], counts.obsm["X_umap"])
    assert written.uns["project"] == "mine"


def test_normalize_never_writes_over_its_input(tmp_path, capsys):
    path = tmp_path / "in.h5ad"
    toy_counts().write_h5ad(path)
    before = path.read_bytes()
    assert main(["normalize", str(path), "--method", "log1p_pf", "--out", str(path)]) == 2
    assert "is an input" in capsys.readouterr().err
    assert path.read_bytes() == before


def test_list_names_methods_tests_suites_and_data_sets(capsys):
    assert main(["list"]) == 0
    assert {"isnorm", "wilcoxon", "null_de", "pbmc68k"} <= set(capsys.readouterr().out.split())


def test_an_earlier_normalization_does_not_pass_for_the_new_one(tmp_path):
    counts = toy_counts()
    counts.obs["size_factor"] = counts.obs["true_factor"]
    counts.obsm["X_pca"] = counts.obsm["covariates"] = np.ones((counts.n_obs, 2))
    counts.uns["neighbors"] = {"params": {"n_neighbors": 15}}
    counts.write_h5ad(tmp_path / "in.h5ad")
    arguments = ["--method", "pearson_residuals", "--out", str(tmp_path / "out.h5ad")]
    assert main(["normalize", str(tmp_path / "in.h5ad"), *arguments]) == 0
    written = anndata.read_h5ad(tmp_path / "out.h5ad")
    assert set(written.obsm) == {"input_X_pca", "input_covariates"}
    assert "size_factor" not in written.obs and "neighbors" not in written.uns
    np.testing.assert_array_equal(written.obs["input_size_factor"], counts.obs["true_factor"])
