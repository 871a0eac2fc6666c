import numpy as np
import pytest
import statsmodels.api as sm
from scipy import sparse
from support import (
    REFERENCE_INPUTS,
    reference_contrast,
    reference_counts,
    reference_table,
    toy_counts,
)

import scnormbench as snb
from scnormbench.association.edger.curves import spline_peaks
from scnormbench.association.edger.dispersion import common_dispersion
from scnormbench.association.edger.quasi_likelihood import quasi_likelihood_test
from scnormbench.association.edger.shrinkage import variance_prior
from scnormbench.association.glm import Design
from scnormbench.association.negative_binomial import POISSON, CountModel


@pytest.mark.parametrize("name", REFERENCE_INPUTS)
def test_matches_r(name):
    counts, expected = reference_counts(name), reference_table(name, "de_edger.tsv")
    result = snb.normalize(counts, "raw")
    for prefix, rate in [("", True), ("nocdr_", False)]:
        ours = snb.de(result, reference_contrast(counts), "edger_qlf", detection_rate=rate)
        np.testing.assert_allclose(ours["p"], expected[f"{prefix}p"], rtol=1e-3, atol=1e-300)
        log2fc = ours["logfc"] / np.log(2)
        np.testing.assert_allclose(log2fc, expected[f"{prefix}log2fc"], rtol=0, atol=1e-4)


@pytest.mark.parametrize("name", REFERENCE_INPUTS)
def test_each_stage_matches_r(name):
    counts, expected = reference_counts(name), reference_table(name, "de_edger.tsv")
    cells = reference_table(name, "de_edger_cells.tsv")
    design = np.column_stack([np.ones(len(cells)), cells["cdr"], reference_contrast(counts)])
    sizes = np.ravel(counts.X.sum(axis=1)) * cells["tmm"].to_numpy()
    fit = quasi_likelihood_test(counts.X, design, np.log(sizes))
    for ours, column in [
        (fit.dispersions.abundance, "ave_log2cpm"),
        (fit.dispersions.trended, "trended_dispersion"),
        (fit.prior.variances, "s2_prior"),
        (fit.prior.dof, "df_prior"),
    ]:
        np.testing.assert_allclose(ours, expected[column], rtol=1e-4)
    np.testing.assert_allclose(fit.f, expected["F"], rtol=1e-4, atol=1e-4)


# From edgeR 3.40.2: estimateDisp(counts, design = matrix(1, ncol(counts), 1)).
@pytest.mark.parametrize(
    ("name", "expected"), [("pbmc68k", (1.0549038, 29.754475)), ("mix3", (0.4214196, 47.763944))]
)
def test_common_dispersion_matches_r(name, expected):
    ours = common_dispersion(reference_counts(name).X)
    assert (ours.dispersion, ours.prior_dof) == pytest.approx(expected, rel=1e-4)


def test_common_dispersion_recovers_the_truth():
    assert common_dispersion(toy_counts().X).dispersion == pytest.approx(0.1, rel=0.05)
    with pytest.raises(snb.NotApplicable, match="no gene"):
        common_dispersion(sparse.identity(5, format="csr"))


@pytest.mark.parametrize("dispersion", [POISSON, 0.3, 20])
def test_fits_match_statsmodels(dispersion):
    counts = toy_counts(n_genes=5)
    dense, sizes = counts.X.toarray().T.astype(float), counts.obs["true_factor"].to_numpy()
    design = Design.spanning(np.column_stack([np.ones(120), np.arange(120), np.arange(120) % 2]))
    model, dispersions = CountModel(dense, design, sizes), np.full(5, dispersion)
    coefficients = model.fit(dispersions, start=np.full((5, 3), -4.0))
    deviances = model.deviance(coefficients, model.means(coefficients), dispersions)
    family = sm.families.NegativeBinomial(alpha=dispersion) if dispersion > POISSON else None
    for gene, row in enumerate(dense):
        glm = sm.GLM(row, design.matrix, family or sm.families.Poisson(), exposure=sizes)
        expected = glm.fit(tol=1e-12)
        np.testing.assert_allclose(coefficients[gene], expected.params, atol=1e-5)
        assert deviances[gene] == pytest.approx(expected.deviance)


def test_spline_peaks_are_exact_for_cubics_and_stop_at_the_ends():
    peaks = np.array([-2, 0.3, 7.5, 19.8, 25])
    distance = np.arange(21) - peaks[:, None]
    np.testing.assert_allclose(spline_peaks(distance**3 / 90 - distance**2), peaks.clip(0, 20))


def test_the_variance_prior_is_recovered():
    rng = np.random.default_rng(0)
    abundance, dof = rng.uniform(-2, 2, 20_000), np.full(20_000, 6.0)
    trend = np.exp(abundance / 2)
    deviances = trend * 8 / rng.chisquare(8, len(dof)) * rng.chisquare(dof)
    prior = variance_prior(deviances, dof, abundance)
    assert prior.dof == pytest.approx(8, rel=0.1)
    np.testing.assert_allclose(prior.variances, trend, rtol=0.15)


def test_a_methods_size_factors_are_the_offsets():
    counts, case = toy_counts(n_genes=60), np.arange(120) % 2 == 0
    swollen, dense = counts.copy(), counts.X.toarray()
    dense[case, 0] += dense[case].sum(axis=1)
    swollen.X = sparse.csr_matrix(dense)
    for method, shift in [("raw", 0), ("log1p_pf", -np.log(2))]:
        before, after = (
            snb.de(snb.normalize(data, method), case, "edger_qlf_no_cdr")["logfc"]
            for data in (counts, swollen)
        )
        assert (after - before).median() == pytest.approx(shift, abs=0.03)
