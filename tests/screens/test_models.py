"""The three tests of a screen, against the authors' package and plain least squares."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse
from scipy.special import stdtr
from support import REFERENCE_INPUTS, reference_counts, reference_table, toy_counts

import scnormbench as snb
from scnormbench.association.multiplicity import benjamini_hochberg
from scnormbench.matrix import scratch, values
from scnormbench.screens import fitting, sums

MODES = {0: {"aware": False}, 1: {"low_moi": True}, 4: {"aware": True}}


@pytest.fixture(scope="module")
def result():
    return snb.normalize(toy_counts(200, 20), "log1p_pf")


@pytest.fixture
def guides(result):
    present = np.random.default_rng(1).random((200, 6)) < [0.1, 0.15, 0.2, 0.25, 0.3, 0.35]
    return pd.DataFrame(present, result.counts.obs.index, list("abcdef"))


def least_squares(x, covariates, y):
    design = np.column_stack([x, np.ones(len(x)), covariates]).astype(float)
    inverse, dof = np.linalg.pinv(design), len(x) - np.linalg.matrix_rank(design)
    slopes = inverse @ y
    error = np.sqrt(((y - design @ slopes) ** 2).sum(axis=0) / dof * (inverse[0] ** 2).sum())
    return np.column_stack([slopes[0], 2 * stdtr(dof, -np.abs(slopes[0] / error))])


def rows_of(table, guide):
    return table.loc[table["guide"] == guide, ["logfc", "p"]].to_numpy()


@pytest.mark.parametrize("name", REFERENCE_INPUTS)
def test_modes_match_the_package(name):
    result = snb.normalize(reference_counts(name), "normalisr")
    design = reference_table(name, "normalisr_design.tsv")
    for single, rows in reference_table(name, "normalisr_de_modes.tsv").groupby("single"):
        ours = snb.screen(result, design, **MODES[single]).set_index(["guide", "gene"])
        ours = ours.loc[list(zip(rows["perturbation"], rows["gene"], strict=True))]
        np.testing.assert_allclose(ours["logfc"], rows["logfc"], atol=1e-8)
        np.testing.assert_allclose(np.log10(ours["p"]), np.log10(rows["p"]), atol=1e-7)


@pytest.mark.parametrize("single", MODES)
def test_modes_match_least_squares_in_small_blocks_on_disk(result, guides, single, monkeypatch):
    y, batch = result.values.block(), (result.counts.obs["group"] == "a").to_numpy()
    monkeypatch.setattr(values, "BLOCK_ENTRIES", 50)
    monkeypatch.setattr(sums, "ENTRIES_PER_PART", 900)
    monkeypatch.setattr(sums, "ENTRIES_SUMMED", 900)
    monkeypatch.setattr(sums, "GENES_PER_TILE", 7)
    monkeypatch.setattr(fitting, "GENES_PER_SOLVE", 6)
    monkeypatch.setattr(scratch, "IN_MEMORY_ENTRIES", 0)
    targets = {"e": "non-targeting"}
    table = snb.screen(result, guides, batch="group", targets=targets, **MODES[single])
    for name, x in guides.items():
        others, cells = guides.drop(columns=name), np.ones(len(y), dtype=bool)
        if single == 1:
            cells = (~guides.drop(columns="e").any(axis=1) | (x & ~others.any(axis=1))).to_numpy()
        covariates = np.column_stack([batch, others]) if single == 4 else batch
        expected = least_squares(x[cells], covariates[cells], y[cells])
        np.testing.assert_allclose(rows_of(table, name), expected, atol=1e-9)


def test_guides_can_be_reduced_to_components_of_the_others(result, guides):
    table, centred = snb.screen(result, guides, components=2), guides - guides.mean()
    loadings = pd.DataFrame(np.linalg.svd(centred, full_matrices=False)[2][:2].T, guides.columns)
    for name, x in guides.items():
        scores = centred.drop(columns=name) @ loadings.drop(name)
        expected = least_squares(x, scores, result.values.block())
        np.testing.assert_allclose(rows_of(table, name), expected, atol=1e-9)


@pytest.mark.parametrize(("method", "offset"), [("magic", 0), ("log1p_pf", 1e6)])
def test_values_that_cannot_be_summed_by_cells_match_least_squares(guides, method, offset):
    result = snb.normalize(toy_counts(200, 20), method)
    y = result.values.block()
    if offset:
        result = replace(result, values=values.Stored(y + offset))
    expected = least_squares(guides["a"], guides.drop(columns="a"), y)
    np.testing.assert_allclose(rows_of(snb.screen(result, guides), "a")[:, 1], expected[:, 1], 1e-6)


def test_q_values_are_grouped_as_in_the_paper(result, guides, monkeypatch):
    monkeypatch.setattr(sums.Powers, "skews", np.zeros(20))
    table = snb.screen(result, guides, targets={"a": "gene1", "b": "gene1", "c": "gene2_TSS"})
    is_target = (table["guide"] + table["gene"]).isin(["agene1", "bgene1", "cgene2"])
    for _, family in table.groupby(table["guide"].where(~is_target, "targets")):
        np.testing.assert_allclose(family["q"], benjamini_hochberg(family["p"].to_numpy()))


@pytest.mark.parametrize("single", MODES)
def test_guides_that_cannot_be_tested_are_marked(result, guides, single):
    odd = guides.assign(never=False, always=True, twin=guides["a"])
    table = snb.screen(result, odd, **MODES[single])
    by_guide = table.groupby("guide").first()
    assert by_guide.loc["never", "note"] == "not tested: in no cell"
    assert by_guide.loc["always", "note"] == "not tested: in every cell"
    assert by_guide.loc["a", "note"].endswith("in the same cells as twin")
    untested = {"never", "always"} | ({"a", "twin"} if single else set())
    assert set(by_guide.index[by_guide["p"].isna()]) == untested
    plain = snb.screen(result, guides, **MODES[single])
    np.testing.assert_allclose(rows_of(table, "f"), rows_of(plain, "f"), atol=1e-9)


def test_confounded_and_rare_guides_are_marked(result, guides):
    odd = guides.assign(
        a=guides["a"] & ~guides["b"],
        either=guides["a"] | guides["b"],
        batch=result.counts.obs["group"] == "a",
        rare=np.arange(200) < 3,
    )
    by_guide = snb.screen(result, odd, batch="group").groupby("guide").first()
    confounded = by_guide[by_guide["note"].str.contains("confounded")]
    assert set(confounded.index) == {"a", "b", "either", "batch"}
    assert confounded["p"].isna().all()
    assert "under 10 cells" in by_guide.loc["rare", "note"]


def test_bad_input_is_refused(result, guides):
    many = np.random.default_rng(0).random((200, 220))
    one_each = pd.Series(np.array(list("abcd"))[np.arange(200) % 4], guides.index)
    for message, given, options in [
        ("lack 200 of the 200 cells", guides.add_prefix("other_", axis=0), {}),
        ("150 rows for 200 cells", guides.to_numpy()[:150], {}),
        ("too few for", many < 0.3, {}),
        ("no guide can be tested|too few for", guides, {"covariates": many}),
        ("true or false", guides.assign(a=np.nan), {}),
        ("true or false", guides.assign(a="yes"), {}),
        ("names repeat", guides[["a", "a"]], {}),
        ("no guide can be tested", guides & False, {}),
        ("use the low-MOI", one_each, {}),
        ("no reference cells", one_each, {"low_moi": True}),
        ("none of the guides", guides, {"targets": {"z": "gene1"}}),
    ]:
        with pytest.raises(snb.InputError, match=message):
            snb.screen(result, given, **options)


def test_every_form_of_guides_gives_one_result(result, guides):
    labels = guides.apply(lambda row: ";".join(row.index[row]) or None, axis=1)
    expected = snb.screen(result, guides)
    for given in (guides.iloc[::-1], guides * 9 + 1, labels):
        pd.testing.assert_frame_equal(snb.screen(result, given), expected)


def test_empty_cells_and_genes_take_no_part_and_any_method_gets_a_logfc(guides):
    counts = toy_counts(200, 20)
    dense = counts.X.toarray()
    dense[:5], dense[:, 0] = 0, 0
    counts.X = dense
    table = snb.screen(snb.normalize(counts, "sqrt"), guides)
    assert (table.loc[table["gene"] == "gene0", ["p", "q"]] == 1).all(axis=None)
    others, rest = table[table["gene"] != "gene0"], counts[5:, 1:].copy()
    np.testing.assert_allclose(others["q"], snb.screen(snb.normalize(rest, "sqrt"), guides)["q"])
    logged = snb.screen(snb.normalize(rest, "log1p_pf"), guides)
    np.testing.assert_allclose(others["logfc"].abs(), logged["logfc"].abs(), atol=1e-12)


def test_the_fold_change_describes_the_tests_own_comparison():
    """The guide halves the abundant genes, so that the others rise as shares but not as counts."""
    rng, carries = np.random.default_rng(0), np.arange(2000) < 500
    rates = np.where(carries[:, None], np.repeat([100, 4, 5], 10), np.repeat([200, 5, 5], 10))
    counts = AnnData(sparse.csr_matrix(rng.poisson(rates)))
    for method, expected in (("raw", [0.5, 0.8, 1]), ("relative_counts", [0.96, 1.54, 1.93])):
        table = snb.screen(snb.normalize(counts, method), carries, aware=False)
        np.testing.assert_allclose(np.exp(table["logfc"]), np.repeat(expected, 10), rtol=0.08)


@pytest.mark.parametrize("single", MODES)
def test_guides_without_an_effect_seldom_have_a_hit_among_rare_genes(single):
    rng = np.random.default_rng(0)
    counts = AnnData(sparse.csr_matrix(rng.poisson(np.geomspace(0.02, 3, 300), (4000, 300))))
    labels = pd.Series(rng.integers(1, 151, 4000)).mask(np.arange(4000) < 1000)
    table = snb.screen(snb.normalize(counts, "normalisr"), labels, **MODES[single])
    by_guide = table.groupby("guide")
    assert (by_guide["q"].min() <= 0.05).mean() <= 0.07
    papers_q = by_guide["p"].agg(lambda p: benjamini_hochberg(p.to_numpy()).min())
    assert (papers_q <= 0.05).mean() > 0.2
