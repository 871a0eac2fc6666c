"""Common and trended dispersion from the Cox–Reid adjusted likelihood, as in `estimateDisp`."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import gammaln

from scnormbench.arrays import Bools, Floats
from scnormbench.association.edger.curves import local_means, spline_peaks
from scnormbench.association.edger.shrinkage import variance_prior
from scnormbench.association.glm import Design
from scnormbench.association.negative_binomial import CountModel, dense_blocks
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import row_sums

GRID = 0.1 * 2.0 ** np.arange(-10, 11)
FIRST_FIT = 9
FEWEST_COUNTS = 5
STRUCTURAL_ZERO = 1e-4
# Each grid point starts from its neighbour's fit, and at this tolerance mostly needs one step.
GRID_TOLERANCE = 0.01


@dataclass(frozen=True)
class Dispersions:
    """By gene: the trend, the abundance in log2 CPM, and rough coefficients to start a fit from."""

    common: float
    trended: Floats
    abundance: Floats
    start: Floats


@dataclass(frozen=True)
class CommonDispersion:
    """`prior_dof` says how closely genes follow the trend; it may be infinite."""

    dispersion: float
    prior_dof: float


def common_dispersion(matrix: sparse.csr_matrix) -> CommonDispersion:
    """What `estimateDisp` gives for cells × genes counts and a design of an intercept alone."""
    matrix = sparse.csr_matrix(matrix, dtype=np.float64)
    sizes = row_sums(matrix)
    by_gene, sizes = matrix[sizes > 0].T.tocsr(), sizes[sizes > 0]
    by_gene = by_gene[row_sums(by_gene) >= FEWEST_COUNTS]
    if len(sizes) < 2:
        raise NotApplicable("a dispersion needs two cells or more with counts")
    design = Design(np.ones((len(sizes), 1)))
    estimate = estimate_dispersions(by_gene, design, sizes)
    deviances, dof = np.empty((2, by_gene.shape[0]))
    for span, counts in dense_blocks(by_gene):
        model, trended = CountModel(counts, design, sizes), estimate.trended[span]
        coefficients = model.fit(trended, estimate.start[span])
        means = model.means(coefficients)
        deviances[span] = model.deviance(coefficients, means, trended)
        dof[span] = residual_freedom(design, structural_zeros(counts, means))[0]
    return CommonDispersion(estimate.common, variance_prior(deviances, dof, estimate.abundance).dof)


def estimate_dispersions(by_gene: sparse.csr_matrix, design: Design, sizes: Floats) -> Dispersions:
    """From genes × observations counts, an orthogonal design and effective library sizes."""
    used = row_sums(by_gene) >= FEWEST_COUNTS
    if not used.any():
        raise NotApplicable(f"no gene has the {FEWEST_COUNTS} counts that a dispersion needs")
    informative = by_gene[used]
    likelihoods = _gamma_terms(informative)
    start = np.full((len(used), design.width), np.nan)
    positions = np.flatnonzero(used)
    for span, counts in dense_blocks(informative):
        model = CountModel(counts, design, sizes)
        start[positions[span]] = _add_fitted_terms(likelihoods[span], model)
    for span, counts in dense_blocks(by_gene[~used]):
        start[np.flatnonzero(~used)[span]] = CountModel(counts, design, sizes).flat_start()
    common = _peak_dispersions(likelihoods.sum(axis=0, keepdims=True))[0]
    abundance = _abundance(by_gene, sizes, common)
    share = min(1, 0.25 + 0.75 * np.sqrt(50 / used.sum()))
    trend = _peak_dispersions(local_means(abundance[used], likelihoods, share))
    trended = np.full(len(used), trend[abundance[used].argmin()])
    trended[used] = trend
    return Dispersions(float(common), trended, abundance, start)


def structural_zeros(counts: Floats, means: Floats) -> Bools:
    """Zeros that the model fits exactly, as in a group without counts."""
    return (means < STRUCTURAL_ZERO) & (counts == 0)


def residual_freedom(design: Design, left_out: Bools) -> tuple[Floats, Floats]:
    """Each gene's residual degrees of freedom, and a projector on the coefficients it loses."""
    n_genes, n_observations = left_out.shape
    dof = np.full(n_genes, float(n_observations - design.width))
    lost = np.zeros((n_genes, design.width, design.width))
    if (affected := left_out.any(axis=1)).any():
        kept = (~left_out[affected]).astype(np.float64)
        eigenvalues, vectors = np.linalg.eigh(design.information(kept))
        is_lost = eigenvalues <= 1e-11 * eigenvalues[:, -1:]
        dof[affected] = kept.sum(axis=1) - (~is_lost).sum(axis=1)
        lost[affected] = (vectors * is_lost[:, None, :]) @ vectors.transpose(0, 2, 1)
    return dof, lost


def with_prior_counts(counts: Floats, design: Design, sizes: Floats, prior: float) -> CountModel:
    """A model of the counts plus `prior`, shared out in proportion to library size."""
    added = prior * sizes / sizes.mean()
    return CountModel(counts + added, design, sizes + 2 * added)


def _gamma_terms(by_gene: sparse.csr_matrix) -> Floats:
    """Genes × grid: the part of the log likelihood that depends on φ and not on the means."""
    which, values = pd.factorize(by_gene.data)
    tally = sparse.csr_matrix(
        (np.ones(len(which)), which, by_gene.indptr), (by_gene.shape[0], len(values))
    )
    column = values[:, None]
    return tally @ (gammaln(column + 1 / GRID) - gammaln(1 / GRID) + column * np.log(GRID))


def _add_fitted_terms(likelihoods: Floats, model: CountModel) -> Floats:
    """Complete the adjusted likelihoods in place. Returns the coefficients of the first fit."""
    design, ones = model.design, np.ones(len(likelihoods))
    first = model.fit(GRID[FIRST_FIT] * ones, tolerance=STRUCTURAL_ZERO / 10)
    left_out = structural_zeros(model.counts, model.means(first))
    dof, lost = residual_freedom(design, left_out)
    if left_out.any():
        model = replace(model, left_out=left_out)
    coefficients = first
    for point in [*range(FIRST_FIT, -1, -1), *range(FIRST_FIT + 1, len(GRID))]:
        dispersions = GRID[point] * ones
        if point != FIRST_FIT:
            start = first if point == FIRST_FIT + 1 else coefficients
            coefficients = model.fit(dispersions, start, GRID_TOLERANCE)
        means = model.means(coefficients)
        likelihoods[:, point] += model.log_likelihood(coefficients, means, dispersions)
        means /= 1 + GRID[point] * means
        information = design.information(means) + lost + 1e-10 * np.eye(design.width)
        likelihoods[:, point] -= np.linalg.slogdet(information)[1] / 2
    likelihoods[dof == 0] = 0
    return first


def _peak_dispersions(likelihoods: Floats) -> Floats:
    return GRID[0] * 2 ** spline_peaks(likelihoods - likelihoods.max(axis=1, keepdims=True))


def _abundance(by_gene: sparse.csr_matrix, sizes: Floats, dispersion: float) -> Floats:
    intercept = Design(np.ones((len(sizes), 1)))
    log_rates = np.empty(by_gene.shape[0])
    for span, counts in dense_blocks(by_gene):
        model = with_prior_counts(counts, intercept, sizes, 2)
        log_rates[span] = model.fit(np.full(len(counts), dispersion), tolerance=1e-4)[:, 0]
    return (log_rates + np.log(1e6)) / np.log(2)
