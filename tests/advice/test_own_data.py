from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from advice.studies import advised, pairs_of, part_of
from harness import run_suite
from scipy import sparse
from support import as_dataset, toy_counts

import scnormbench as snb
from scnormbench.advice.diagnosis import diagnose
from scnormbench.advice.gate import Candidate, candidates, in_order_of_merit
from scnormbench.advice.recommendation import gated
from scnormbench.designs.contrasts import read_study
from scnormbench.designs.imbalance import Imbalance
from scnormbench.designs.thinning import thin, thin_entries
from scnormbench.experiment.design import Design
from scnormbench.experiment.source import Source
from scnormbench.matrix.parts import rows_of
from scnormbench.matrix.values import Stored
from scnormbench.suites.own_de.cases import Draws, Nulls, Settings
from scnormbench.suites.own_de.measure import false_share_beside_few
from scnormbench.suites.own_de.mimic import split_samples

GROUP = {"group": "group"}
RNG = np.random.default_rng


def in_b(counts):
    return (counts.obs["group"] == "b").to_numpy()


def with_donors(n_donors=8, cells_each=40, seed=0):
    """Donors differ in every gene, and the groups do not differ at all."""
    rng = RNG(seed)
    counts = toy_counts(n_donors * cells_each, 400, seed)
    donors = np.repeat(np.arange(n_donors), cells_each)
    means = rng.lognormal(0.5, 1, 400) * rng.lognormal(0, 0.3, (n_donors, 400))
    counts.X = sparse.csr_matrix(
        rng.poisson(means[donors] * counts.obs[["true_factor"]].to_numpy())
    )
    counts.obs["donor"], counts.obs["group"] = donors, np.where(donors % 2, "b", "a")
    return counts


def calibrated(run, methods, tests):
    pairs = candidates(run.results.tables["replicates"], 0, methods, tests)
    return {(pair.method, pair.test) for pair in pairs if pair.is_calibrated}


def test_depth_and_composition_are_told_apart():
    counts = toy_counts(400, 500)
    top = np.argsort(-np.ravel(counts.X.sum(axis=0)))[:10]
    keep = np.ones((2, 500))
    keep[1], keep[1, top] = 0.6, 0.15
    rows = np.repeat(in_b(counts), np.diff(counts.X.indptr)).astype(int)
    before = Imbalance.measure(rows_of(counts), in_b(counts))
    after = Imbalance.measure(
        rows_of(thin_entries(counts, keep[rows, counts.X.indices], RNG(0))), in_b(counts)
    )
    assert after.depth / before.depth == pytest.approx(0.6, abs=0.02)
    top_share = counts.X[:, top].sum() / counts.X.sum()
    assert after.composition == pytest.approx(1 - 0.75 * top_share, abs=0.02)
    np.testing.assert_allclose(after.carriers[top[:8]], 0.25, atol=0.05)


def test_the_users_imbalance_is_restored_and_exposes_the_usual_recipe(tmp_path):
    counts = toy_counts(300, 600)
    counts = thin(counts, np.where(in_b(counts), 0.3, 1), RNG(0))
    methods, tests = ["raw", "log1p_cp10k"], ["wilcoxon", "nb_score"]
    run = run_suite("own_de", tmp_path, counts, entry=GROUP, methods=methods, tests=tests)
    assert calibrated(run, methods, tests) == {("raw", "nb_score"), ("log1p_cp10k", "nb_score")}
    assert 0.2 < run.value("raw", "power", test="nb_score") < 0.95
    assert run.value("raw", "slope", test="nb_score") == pytest.approx(1, abs=0.2)
    assert run.value("positive_control", "power", test="wilcoxon") > 0.95
    assert run.value("positive_control", "fpr", test="wilcoxon") == pytest.approx(0.05, abs=0.015)
    assert run.value("negative_control", "fpr", test="wilcoxon") > 0.5


def test_planted_effects_show_what_outliers_cost_a_test_of_means(tmp_path):
    counts, rng = toy_counts(400, 600), RNG(0)
    matrix = rng.poisson(rng.uniform(0.5, 3, 600), counts.shape)
    matrix[rng.integers(400, size=200), np.arange(200)] = 60
    counts.X = sparse.csr_matrix(matrix)
    tests = ["linear", "wilcoxon"]
    run = run_suite("own_de", tmp_path, counts, entry=GROUP, methods=["raw"], tests=tests)
    by_means, by_ranks = (run.value("raw", "power", test=test) for test in tests)
    assert by_means < 0.9 * by_ranks


def unequal_spread(case_cells=60, dispersions=(2, 0.2)):
    counts, rng = toy_counts(600, 400), RNG(0)
    treated = np.arange(600) < case_cells
    dispersion = np.where(treated, *dispersions)[:, None]
    means = rng.lognormal(0, 0.3, (600, 1)) * rng.lognormal(0.5, 1.3, 400)
    counts.X = sparse.csr_matrix(rng.poisson(rng.gamma(1 / dispersion, means * dispersion)))
    counts.obs["group"] = np.where(treated, "b", "a")
    return counts


@pytest.mark.parametrize(("case_cells", "dispersions"), [(60, (2, 0.2)), (150, (1, 0.1))])
def test_the_null_keeps_a_difference_in_spread(case_cells, dispersions):
    tests = ["linear", "wilcoxon", "nb_score"]
    advice = advised(unequal_spread(case_cells, dispersions), ["raw", "log1p_cp10k"], tests)
    assert pairs_of(advice) == [("raw", "nb_score")]
    assert len(advice.de) > 300 and (advice.de["q"] <= 0.05).sum() <= 1


def test_groups_of_one_spread_are_only_shuffled():
    counts = unequal_spread(dispersions=(0.3, 0.3))
    assert Nulls(counts, part_of(counts, GROUP), 1).unshuffled is None


def test_abundant_genes_that_saturate_in_the_deeper_group_are_not_delivered():
    counts, rng = toy_counts(60, 1500), RNG(0)
    means = np.outer(np.where(in_b(counts), 5, 1), rng.lognormal(0.5, 1.5, 1500))
    means *= np.maximum(means / 20, 1) ** -0.25
    counts.X = sparse.csr_matrix(rng.negative_binomial(50, 50 / (50 + means)))
    pearson = snb.de(snb.normalize(counts, "pearson_residuals"), in_b(counts), "linear")
    assert (pearson["q"] <= 0.05).sum() > 30
    advice = advised(counts, ["raw", "pearson_residuals"], ["linear", "nb_score"])
    assert pairs_of(advice) == [("raw", "nb_score")]
    assert (advice.de["q"] <= 0.05).sum() <= 1
    assert "fall short" in " ".join(advice.words.findings)


def test_noise_is_calibrated_and_not_advised():
    def noise(_, data):
        values = Stored(RNG(int(data.X.sum())).normal(size=data.shape))
        return replace(snb.normalize(data, "raw"), values=values, scale="unknown")

    advice = advised(toy_counts(300, 300), ["noise"], ["linear"], normalize=noise)
    assert advice.de.empty and advice.candidates["calibrated"].all()
    assert "finds 5% of the effects planted" in advice.recommendation["reason"][0]


def test_real_effects_between_few_samples_do_not_hide_the_planted_ones():
    counts = with_donors(4, 80)
    folds = np.where(RNG(0).random(400) < 0.4, 0.1, 1)
    kept = np.where(np.outer(in_b(counts), np.arange(400) % 2) == 1, folds, 1)
    kept = np.where(np.outer(~in_b(counts), np.arange(400) % 2 == 0), folds, kept)
    counts.X = sparse.csr_matrix(RNG(0).binomial(counts.X.toarray(), kept))
    advice = advised(counts, ["raw"], ["pseudobulk"], GROUP | {"sample": "donor"})
    assert (advice.de["q"] <= 0.05).sum() > 120


@pytest.mark.parametrize(("changed", "is_advised"), [(300, True), (30, False)])
def test_a_narrow_miss_in_the_far_tail_is_advised_only_if_many_genes_differ(
    changed, is_advised, monkeypatch
):
    monkeypatch.setattr(Candidate, "_false_share", 0.15)
    counts, rng = toy_counts(200, 1000), RNG(0)
    is_lower = np.equal.outer(in_b(counts), np.arange(1000) % 2 == 0) & (np.arange(1000) < changed)
    counts.X = sparse.csr_matrix(rng.binomial(counts.X.toarray(), np.where(is_lower, 0.4, 1)))
    assert bool(pairs_of(advised(counts, ["raw"], ["nb_score"]))) == is_advised


@pytest.mark.parametrize(("false_share", "is_advised"), [(0.11, True), (0.4, False)])
def test_a_test_of_samples_is_refused_only_if_it_clearly_fails(
    false_share, is_advised, monkeypatch
):
    monkeypatch.setattr(Candidate, "_false_share", false_share)
    advice = advised(with_donors(), ["raw"], ["pseudobulk"], GROUP | {"sample": "donor"})
    assert bool(pairs_of(advice)) == is_advised == ("evidence is weak" in repr(advice))


def test_four_samples_never_license_a_test_of_cells():
    counts = toy_counts(200, 300)
    counts.obs["donor"] = np.arange(200) % 4
    advice = advised(counts, ["raw"], ["nb_score", "pseudobulk"], GROUP | {"sample": "donor"})
    assert pairs_of(advice) == [("raw", "pseudobulk")]


def test_a_rare_group_beside_larger_ones_gets_draws_of_its_own():
    counts = toy_counts(300, 100)
    counts.obs.loc[counts.obs_names[:12], "group"] = "rare"
    draws = Draws(Nulls(counts, part_of(counts, GROUP), 1), Settings())
    assert [draws(number).truth.obs["in_case"].sum() for number in (0, 2)] == [144, 12]


def test_the_library_makes_the_shortlist_of_the_workflow(tmp_path):
    counts, tests = unequal_spread(), ["welch", "nb_score"]
    run = run_suite("own_de", tmp_path, counts, entry=GROUP, methods=["raw"], tests=tests)
    ours = advised(counts, ["raw"], tests).candidates.query("stage == 'shortlist'")
    assert ours["power"].tolist() == pytest.approx(
        [run.value("raw", "power", test=t) for t in tests]
    )


def test_with_samples_only_a_test_of_samples_passes(tmp_path):
    entry, tests = GROUP | {"sample": "donor"}, ["welch", "nb_score", "pseudobulk"]
    run = run_suite("own_de", tmp_path, with_donors(), entry=entry, methods=["raw"], tests=tests)
    assert calibrated(run, ["raw"], tests) == {("raw", "pseudobulk")}


def test_with_a_batch_tests_without_covariates_drop_out(tmp_path):
    counts = toy_counts()
    counts.obs["plate"] = np.arange(counts.n_obs) % 3
    entry, tests = GROUP | {"batch": "plate"}, ["linear", "welch"]
    run = run_suite("own_de", tmp_path, counts, entry=entry, methods=["log1p_pf"], tests=tests)
    assert run.row("log1p_pf", "fpr", test="welch")["status"] == "not_applicable"
    assert run.value("log1p_pf", "fpr", test="linear") < 0.1


def test_made_up_groups_of_samples_hold_both_real_groups_alike():
    labels = pd.DataFrame({"sample": np.repeat(list("abcdefgh"), 5)})
    real = np.arange(40) < 20
    for seed in range(10):
        made_up = split_samples(labels, real, RNG(seed))
        assert (made_up[real].sum(), made_up[~real].sum()) == (10, 10)
        assert (made_up.reshape(8, 5).std(axis=1) == 0).all()


def test_the_null_never_keeps_the_real_contrast_in_all_paired_samples():
    labels = pd.DataFrame({"sample": np.repeat(list("abcdef"), 20)})
    real = (np.arange(120) < 40) & (np.arange(120) % 2 == 0)
    for seed in range(10):
        assert (split_samples(labels, real, RNG(seed)) != real)[:40].sum() == 20


def test_the_diagnosis_names_the_samples_that_are_left_out():
    counts = with_donors()
    counts.obs.loc[counts.obs_names[[*range(20), 80]], "group"] = "b"
    findings = diagnose(
        counts, read_study(counts, as_dataset(GROUP | {"sample": "donor"}))
    ).findings.findings
    assert "is unpaired. It leaves out 0. It ignores 1 stray" in findings[-1]


@pytest.mark.parametrize("pair", [("control", "Treated"), (2, 10), (0.5, 1.0)])
def test_the_later_of_two_labels_is_the_case(pair):
    counts = toy_counts()
    counts.obs["group"] = list(pair) * 60
    for entry in (GROUP, GROUP | {"contrast": [str(pair[1]), str(pair[0])]}):
        part = part_of(counts, entry)
        assert part.in_case(*part.cases).tolist() == [False, True] * 60


def test_made_up_groups_of_samples_are_not_confounded_with_the_batches():
    labels = pd.DataFrame({"sample": list("abcd"), "batch": list("xyxy")})
    for seed in range(10):
        made_up = split_samples(labels, np.arange(4) < 2, RNG(seed))
        assert sorted(labels["batch"][made_up]) == ["x", "y"]


@pytest.mark.parametrize(
    ("labels", "entry", "message"),
    [
        (["x"] * 3 + ["y"] * 117, GROUP, "'x' of 'group' has only 3 cells"),
        (["x"] * 120, GROUP, "only the group 'x'"),
        (range(120), GROUP, "120 different values"),
        (["x", "y"] * 60, GROUP | {"batch": "group"}, "confounded with the batch"),
    ],
)
def test_labels_that_allow_no_comparison(labels, entry, message):
    counts = toy_counts()
    counts.obs["group"] = labels
    with pytest.raises(snb.InputError, match=message):
        read_study(counts, as_dataset(entry))


def test_the_largest_group_is_never_the_unlabelled_cells():
    counts = toy_counts()
    counts.obs["group"] = ["NA", "NA", "NA", "x", "x", "y"] * 20
    source = Source(counts, as_dataset(GROUP), Design(), 1)
    assert source.groups_by_size() == ["x", "y"]


def test_unlabelled_cells_are_left_out_and_several_groups_face_the_rest():
    counts = toy_counts()
    counts.obs["group"] = ["x", "y", " z", "z", None, "NA"] * 20
    study = read_study(counts, as_dataset(GROUP))
    (part,) = study.parts
    assert (part.cases, part.reference, part.cells.sum()) == (["x", "y", "z"], None, 80)
    assert "40 of 120 cells have no label" in diagnose(counts, study).findings.findings[0]
    named = part_of(counts, GROUP | {"contrast": ["z", "x"]})
    assert (named.title("z"), named.cells.sum(), named.in_case("z").sum()) == ("z vs x", 60, 40)


def test_an_unfiltered_droplet_matrix_is_recognized():
    counts = toy_counts(400)
    droplets = thin(counts, np.where(np.arange(400) < 120, 1, 0.005), RNG(0))
    for data, expected in ((counts, False), (droplets, True)):
        findings = diagnose(data, read_study(data, as_dataset({}))).findings.findings
        assert any("unfiltered" in finding for finding in findings) == expected


def pair(method, power, fpr=0.05, discoveries=0.0, cells=100):
    wobble = np.array([0.01, -0.01, 0.0, 0.0])
    return Candidate(
        method=method,
        test="t",
        cells=cells,
        false_positives=np.full(4, fpr),
        false_discoveries=np.full(4, discoveries),
        power=power + wobble,
    )


def test_calibration_gates_power_ranks_and_the_simpler_wins_a_tie():
    pairs = [
        pair("weak", 0.3),
        pair("simple", 0.595),
        pair("strong", 0.6),
        pair("liberal", 0.9, fpr=0.1),
        pair("heavy tail", 0.9, discoveries=5),
    ]
    assert [each.method for each in in_order_of_merit(pairs)] == ["simple", "strong", "weak"]
    assert "strong with t did as well" in gated("de", pairs, None).rows[0].reason


def test_an_excess_of_small_p_values_fails_the_gate_and_chance_does_not():
    def with_tail(observed, expected):
        tail = {"tail_observed": np.full(6, observed), "tail_expected": np.full(6, expected)}
        return replace(pair("a", 0.5), **tail)

    assert not with_tail(9, 4).is_calibrated
    assert with_tail(5, 4).is_calibrated
    assert with_tail(1, 0.5).is_calibrated


def test_a_fault_far_out_in_the_tail_fails_the_gate_and_an_exact_test_does_not():
    exact = RNG(0).random((600, 4000))
    # Five times too many p-values below 0.0002, and the right number below 0.001.
    faulty = np.where(exact < 0.001, exact / 5, exact)
    shares = [np.array([false_share_beside_few(p) for p in draws]) for draws in (exact, faulty)]
    # Benjamini and Hochberg's theorem: the level times the share of true nulls.
    assert shares[0].mean() == pytest.approx(0.05 * 4000 / 4020, abs=0.005)
    passed = [replace(pair("a", 0.5), false_share=each[:12]).is_calibrated for each in shares]
    assert passed == [True, False]


def test_one_burst_in_six_replicates_is_forgiven():
    def with_bursts(number, replicates):
        bursts = np.where(np.arange(replicates) < number, 30.0, 0)
        return replace(pair("a", 0.5), false_discoveries=bursts).is_calibrated

    assert with_bursts(1, 3) and with_bursts(1, 6) and with_bursts(2, 12)
    assert not with_bursts(2, 6) and not with_bursts(3, 12)


def test_a_winner_that_fails_on_all_cells_gives_way_and_none_may_be_left():
    def confirm(each):
        return pair(each.method, 0.5, fpr=0.2 if each.method == "fragile" else 0.05, cells=9000)

    (row,) = gated("de", [pair("fragile", 0.8), pair("sound", 0.5)], confirm).rows
    assert row.method == "sound" and "9,000 cells" in row.reason
    assert "1 that looked better at first did not hold" in row.reason
    (row,) = gated("de", [pair("fragile", 0.8)], confirm).rows
    assert row.method is None and "none is recommended" in row.reason
    assert "The nearest, fragile with t, gave p < 0.05 to 20.0%" in row.reason
