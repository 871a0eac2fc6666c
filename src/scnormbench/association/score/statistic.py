"""The score of the group's coefficient under a negative binomial model without it.

A gene costs two passes over its non-zeros, and a fit to its sums by class. The model weighs large
cells against small ones differently at different depths, so a gene whose share varies with cell
size would seem to change in a shallower group. Counts and sizes are therefore fitted with both
groups levelled to one depth. Variances come from a fit to the counts as observed, whose rate is
uncorrelated with the score.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from scnormbench.arrays import Floats, Ints
from scnormbench.association.score.classes import Classes
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.values import spans

PRIOR_COUNT = 0.125
MOST_STEPS = 50
# On each side of 0. Residuals are binned by the square root of their size in standard deviations.
RESIDUAL_BINS, BINS_PER_ROOT, MULTIPLIER_BINS = 128, 4.0, 6

# These call each other, so they share a file: numba's cache misses a change in another one.
kernel = njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract", "arcp"})


class GroupSums(NamedTuple):
    """Genes × (rest, case). With w a cell's weight in the score, y its count and μ its null mean:

    `means` is Σw²μ and `squared_means` Σw²μ², so the group adds `means + φ squared_means` to the
    variance. `skew_squares` is Σw³μ² and `skew_cubes` Σw³μ³. `counts`, `squared_counts` and
    `products` are Σw²y, Σw²y² and Σw²yμ. `observed` over `expected` is the group's own rate.
    `concentration` is Σw⁴μ⁴, and `pooling` the group's weight in the variance of all cells.
    """

    means: Floats
    squared_means: Floats
    skew_squares: Floats
    skew_cubes: Floats
    counts: Floats
    squared_counts: Floats
    products: Floats
    observed: Floats
    expected: Floats
    concentration: Floats
    pooling: Floats


class Scores(NamedTuple):
    """By gene. `slope` is the score's derivative by the log fold change.

    The score is a sum of residuals, each times its multiplier. `residuals` is genes × bins ×
    (cells, their sum, and of the smaller group's cells the sum of multipliers and their part of the
    score). `multipliers` is genes × bins × (cells, draws, the signed sum of the draws' squares).
    """

    score: Floats
    variance: Floats
    slope: Floats
    counts_compared: Floats
    logfc: Floats
    groups: GroupSums
    residuals: Floats
    multipliers: Floats

    @classmethod
    def of(
        cls, counts: sparse.csc_matrix, genes: Ints, classes: Classes, *, full: bool
    ) -> "Scores":
        """Unless `full`, the fold changes and the bins are left empty."""
        number, binned = len(genes), len(genes) * full
        totals, groups = np.zeros((5, number)), np.zeros((len(GroupSums._fields), number, 2))
        residuals = np.zeros((binned, 2 * RESIDUAL_BINS, 4))
        multipliers = np.zeros((binned, 2 * MULTIPLIER_BINS, 3))
        entries = counts.indptr.astype(np.intp), counts.indices, counts.data
        _score_genes(*entries, genes, classes, totals, groups, residuals, multipliers)
        score, variance, slope, compared, logfc = totals
        return cls(
            score, variance, slope, compared, logfc, GroupSums(*groups), residuals, multipliers
        )

    @classmethod
    def in_parts(
        cls, counts: Counts, genes: Ints, classes: Classes
    ) -> Iterator[tuple[Ints, "Scores"]]:
        """Positions within `genes` and their full scores, whose bins take much room."""
        for batch in counts.gene_batches(genes):
            by_gene, columns = counts.by_gene(genes[batch])
            for span in spans(len(batch), 8 * RESIDUAL_BINS):
                yield batch[span], cls.of(by_gene, columns[span], classes, full=True)


@kernel
def _score_genes(
    bounds: Ints,
    all_cells: Ints,
    all_counts: Floats,
    genes: Ints,
    classes: Classes,
    totals: Floats,
    groups: Floats,
    residuals: Floats,
    multipliers: Floats,
) -> None:
    n_classes, n_batches = len(classes.cells), classes.batch.max() + 1
    n_cells, n_slopes = len(classes.of_cell), len(classes.design) - 1
    correction = n_cells / (n_cells - n_batches - n_slopes)
    sizes, case_size = classes.sizes * classes.levelling, 0.0
    for c in range(n_classes):
        case_size += classes.sizes[c] * classes.design[-1, c]
    is_case_smaller = 2 * case_size < classes.sizes.sum()
    prior_rate = PRIOR_COUNT / min(case_size, classes.sizes.sum() - case_size)
    sums, counts, levelled_rates = (
        np.empty((n_classes, 5)),
        np.empty(n_classes),
        np.empty(n_classes),
    )
    rates, weights, squares = np.empty(n_classes), np.empty(n_classes), np.empty(n_classes)
    for row, gene in enumerate(genes):
        cells = all_cells[bounds[gene] : bounds[gene + 1]]
        values = all_counts[bounds[gene] : bounds[gene + 1]]
        _sum_by_class(cells, values, classes, sums)
        for c in range(n_classes):
            counts[c], rates[c] = sums[c, 0], 1.0
        _fit(counts, classes.sizes, classes, n_slopes, 0.0, rates, weights)
        _squared_errors(sums, classes, rates, squares)
        dispersion = _moment_dispersion(squares, classes, rates)
        _fit(counts, classes.sizes, classes, n_slopes, dispersion, rates, weights)
        _squared_errors(sums, classes, rates, squares)
        for c in range(n_classes):
            counts[c], levelled_rates[c] = counts[c] * classes.levelling[c], rates[c]
        _fit(counts, sizes, classes, n_slopes, dispersion, levelled_rates, weights)
        group = _unexplained_group(weights, classes)
        for c in range(n_classes):
            expected = levelled_rates[c] * sizes[c]
            totals[0, row] += (
                group[c] * (counts[c] - expected) / (1 + dispersion * expected / classes.cells[c])
            )
            totals[2, row] += group[c] ** 2 * weights[c]
        _add_variance(
            sums,
            squares,
            classes,
            rates,
            dispersion,
            group,
            correction,
            totals[:, row],
            groups[:, row],
        )
        if len(residuals):
            factors = _bin_multipliers(classes, rates, dispersion, group, multipliers[row])
            for c in range(n_classes):
                factors[c] *= classes.design[-1, c] == is_case_smaller
            _bin_residuals(
                cells, values, sums, squares, classes, rates, dispersion, factors, residuals[row]
            )
            # A small prior count keeps the fold change finite.
            for c in range(n_classes):
                counts[c] += prior_rate * sizes[c]
                rates[c] = levelled_rates[c] + prior_rate
            totals[4, row] = _fit(counts, sizes, classes, n_slopes + 1, dispersion, rates, weights)


@kernel
def _sum_by_class(cells: Ints, counts: Floats, classes: Classes, sums: Floats) -> None:
    """Over the cells with a count y and the size s: Σy, Σy², Σys, Σs and their number."""
    sums[:] = 0
    for entry in range(len(cells)):
        c, y, size = classes.of_cell[cells[entry]], counts[entry], classes.cell_sizes[cells[entry]]
        sums[c, 0] += y
        sums[c, 1] += y * y
        sums[c, 2] += y * size
        sums[c, 3] += size
        sums[c, 4] += 1


@kernel
def _squared_errors(sums: Floats, classes: Classes, rates: Floats, squares: Floats) -> None:
    for c, rate in enumerate(rates):
        squares[c] = max(sums[c, 1] - 2 * rate * sums[c, 2] + rate**2 * classes.squared_sizes[c], 0)


@kernel
def _moment_dispersion(squares: Floats, classes: Classes, rates: Floats) -> float:
    """Unlike the likelihood's maximum, this gives the right variance for any shape of tail."""
    dispersion = 0.0
    for _ in range(2):
        excess = scale = 0.0
        for c, rate in enumerate(rates):
            expected = rate * classes.sizes[c]
            weight = (classes.cells[c] / (classes.cells[c] + dispersion * expected)) ** 2
            excess += weight * (squares[c] - expected)
            scale += weight * rate**2 * classes.squared_sizes[c]
        dispersion = max(excess / scale, 0.0)
    return dispersion


@kernel
def _fit(
    counts: Floats,
    sizes: Floats,
    classes: Classes,
    width: int,
    dispersion: float,
    rates: Floats,
    weights: Floats,
) -> float:
    """Fisher scoring from `rates`, with a rate a batch and the first `width` rows of the design.

    `rates` and `weights` are left at the fit. Returns how far the last coefficient moved.
    """
    batch, n_batches = classes.batch, classes.batch.max() + 1
    errors, moved, gain = np.empty(len(rates)), 0.0, np.inf
    for _ in range(MOST_STEPS):
        observed, expected = np.zeros(n_batches), np.zeros(n_batches)
        for c, rate in enumerate(rates):
            damping = classes.cells[c] / (classes.cells[c] + dispersion * rate * sizes[c])
            weights[c] = rate * sizes[c] * damping
            errors[c] = counts[c] * damping - weights[c]
            observed[batch[c]] += counts[c] * damping
            expected[batch[c]] += weights[c]
        if gain < 1e-3:
            break
        gain = 0.0
        for b in range(n_batches):
            gain += (observed[b] - expected[b]) ** 2 / (expected[b] + 1e-100)
            observed[b] /= expected[b] + 1e-100
        for c in range(len(rates)):
            rates[c] *= observed[batch[c]]
        if width:
            centred = _centred(classes.design[:width], weights, batch, n_batches)
            step = _regress(centred, weights, errors)
            change, reach = np.zeros(len(rates)), 1.0
            for c in range(len(rates)):
                for j in range(width):
                    change[c] += step[j] * centred[j, c]
                gain += change[c] * errors[c]
                reach = max(reach, abs(change[c]) * (rates[c] > 0))
            # As in `glm.maximize`, a step cut to this length always gains.
            cut = max(np.log1p(reach), 1) / reach
            for c in range(len(rates)):
                if rates[c] > 0:
                    rates[c] *= np.exp(cut * change[c])
            moved += cut * step[-1]
        elif dispersion == 0:
            break
    return moved


@kernel
def _centred(design: Floats, weights: Floats, batch: Ints, n_batches: int) -> Floats:
    """Each row less its weighted mean in each batch, which is all that fitting the batches does."""
    centred = np.empty(design.shape)
    for j in range(len(design)):
        sums, totals = np.zeros(n_batches), np.full(n_batches, 1e-100)
        for c, weight in enumerate(weights):
            sums[batch[c]] += weight * design[j, c]
            totals[batch[c]] += weight
        for b in range(n_batches):
            sums[b] /= totals[b]
        for c in range(len(weights)):
            centred[j, c] = design[j, c] - sums[batch[c]]
    return centred


@kernel
def _regress(rows: Floats, weights: Floats, weighted_response: Floats) -> Floats:
    """Least squares, by elimination. A trace of ridge steadies directions without information."""
    width = len(rows)
    system, ridge = np.zeros((width, width + 1)), 1e-12 * weights.sum() + 1e-100
    for j in range(width):
        for k in range(j, width):
            total = ridge * (j == k)
            for c in range(len(weights)):
                total += rows[j, c] * rows[k, c] * weights[c]
            system[j, k] = total
        for c in range(len(weights)):
            system[j, width] += rows[j, c] * weighted_response[c]
    for j in range(width):
        for k in range(j + 1, width):
            factor = system[j, k] / system[j, j]
            for column in range(k, width + 1):
                system[k, column] -= factor * system[j, column]
    solution = np.empty(width)
    for j in range(width - 1, -1, -1):
        left = system[j, width]
        for k in range(j + 1, width):
            left -= system[j, k] * solution[k]
        solution[j] = left / system[j, j]
    return solution


@kernel
def _unexplained_group(weights: Floats, classes: Classes) -> Floats:
    """The group less its weighted regression on the batches and covariates."""
    centred = _centred(classes.design, weights, classes.batch, classes.batch.max() + 1)
    group = centred[-1]
    if len(centred) > 1:
        for j, coefficient in enumerate(_regress(centred[:-1], weights, weights * group)):
            for c in range(len(group)):
                group[c] -= coefficient * centred[j, c]
    return group


@kernel
def _add_variance(
    sums: Floats,
    squares: Floats,
    classes: Classes,
    rates: Floats,
    dispersion: float,
    group: Floats,
    correction: float,
    totals: Floats,
    groups: Floats,
) -> None:
    """Fills in one gene's `variance`, `counts_compared` and `GroupSums`.

    `dispersion` sets the weights. The residuals set the variance, which is at least Poisson's.
    """
    compared = found = poisson = spread = 0.0
    for c, rate in enumerate(rates):
        if rate == 0:
            continue
        expected, squared = rate * classes.sizes[c], rate**2 * classes.squared_sizes[c]
        mean, levelling, count = expected / classes.cells[c], classes.levelling[c], sums[c, 0]
        damping = levelling / (1 + dispersion * mean * levelling)
        w, pooling = group[c] * damping, damping**2 / levelling
        compared += group[c] ** 2 * expected
        found += pooling * squares[c]
        poisson += pooling * expected
        spread += pooling * squared
        terms = (
            w**2 * expected,
            w**2 * squared,
            w**3 * squared,
            w**3 * squared * mean,
            w**2 * count,
            w**2 * sums[c, 1],
            w**2 * rate * sums[c, 2],
            abs(w) * count,
            abs(w) * expected,
            (w**2 * squared) ** 2 / classes.cells[c],
            pooling * squared,
        )
        side = int(classes.design[-1, c])
        for position in range(len(terms)):
            groups[position, side] += terms[position]
    excess = max(found - poisson, 0.0) / spread
    scale = max(correction * found / (poisson + excess * spread), 1.0)
    totals[1] = scale * (groups[0].sum() + excess * groups[1].sum())
    totals[3] = compared


@kernel
def _bin_residuals(
    cells: Ints,
    counts: Floats,
    sums: Floats,
    squares: Floats,
    classes: Classes,
    rates: Floats,
    dispersion: float,
    multipliers: Floats,
    bins: Floats,
) -> None:
    """Each is in units of its class's typical jump, the third cumulant over the variance.

    For a rare gene that is one count, and for an abundant one it grows with the mean, so classes
    of any depth can be pooled.
    """
    scales, total = np.empty(len(rates)), 1e-100
    for c, rate in enumerate(rates):
        scales[c] = classes.cells[c] / (classes.cells[c] + 2 * dispersion * rate * classes.sizes[c])
        total += scales[c] ** 2 * squares[c]
    unit = np.sqrt(total / len(classes.of_cell))
    scales /= unit
    for entry in range(len(cells)):
        own, size = classes.of_cell[cells[entry]], classes.cell_sizes[cells[entry]]
        residual = (counts[entry] - rates[own] * size) * scales[own]
        _add_residual(bins, residual, 1.0, multipliers[own] * unit)
    for c, rate in enumerate(rates):
        zeros = classes.cells[c] - sums[c, 4]
        if zeros > 0:
            residual = -rate * (classes.sizes[c] - sums[c, 3]) / zeros * scales[c]
            _add_residual(bins, residual, zeros, multipliers[c] * unit)


@kernel
def _add_residual(bins: Floats, residual: float, cells: float, multiplier: float) -> None:
    steps = min(BINS_PER_ROOT * np.sqrt(abs(residual)), RESIDUAL_BINS - 1.0)
    position = int(RESIDUAL_BINS + np.copysign(steps, residual))
    bins[position, 0] += cells
    bins[position, 1] += cells * residual
    bins[position, 2] += cells * multiplier
    bins[position, 3] += cells * multiplier * residual


@kernel
def _bin_multipliers(
    classes: Classes, rates: Floats, dispersion: float, group: Floats, bins: Floats
) -> Floats:
    """Returns each class's. A class makes the draws that give it the model's variance and skew."""
    multipliers, draws = np.empty(len(rates)), np.empty(len(rates))
    largest = total = 1e-100
    for c, rate in enumerate(rates):
        expected, levelling = rate * classes.sizes[c], classes.levelling[c]
        excess = dispersion * expected / classes.cells[c]
        multipliers[c] = group[c] * levelling * (1 + 2 * excess) / (1 + excess * levelling)
        draws[c] = expected * (1 + excess) / (1 + 2 * excess) ** 2
        total += draws[c]
        largest = max(largest, abs(multipliers[c]) * (rate > 0))
    for c, multiplier in enumerate(multipliers):
        if draws[c] > 0:
            steps = min(MULTIPLIER_BINS * np.sqrt(abs(multiplier) / largest), MULTIPLIER_BINS - 0.5)
            position = int(steps) + MULTIPLIER_BINS * (multiplier > 0)
            share = draws[c] * len(classes.of_cell) / total
            bins[position, 0] += classes.cells[c]
            bins[position, 1] += share
            bins[position, 2] += share * multiplier * abs(multiplier)
    return multipliers
