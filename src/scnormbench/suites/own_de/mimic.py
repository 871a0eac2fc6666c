"""Made-up groups of a user's own cells, and the effects to plant in them."""

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.special import ndtri, stdtrit

from scnormbench.arrays import Bools, Floats, Ints
from scnormbench.association.replication import Replication
from scnormbench.designs.contrasts import batches_in, is_confounded
from scnormbench.designs.thinning import thin_blocks
from scnormbench.errors import NotApplicable
from scnormbench.experiment.case import expression_bins
from scnormbench.matrix.csr import Csr
from scnormbench.matrix.parts import Rows, cell_totals, gene_totals
from scnormbench.matrix.streamed import at_entries
from scnormbench.matrix.values import Stored

FEWEST_SAMPLES = 4
MOST_DRAWS = 100
# Effects are this many standard errors, so that a good test finds about half of them.
EFFECT_SIZE = 4.5
LARGEST_FOLD = 4.0
# About the degrees of freedom that edgeR borrows from other genes, and the tail of a called gene.
BORROWED_FREEDOM, CALLED_TAIL = 3, 0.001
FEWEST_PLANTED = 20
HARMLESS_IMPACT = 0.002


def thin_groups(counts: AnnData, in_case: Bools, kept: Floats, rng: np.random.Generator) -> AnnData:
    """`kept` is each gene's share of reads to keep: in the case group, then in the rest."""

    def keep(cells: slice, block: Csr) -> Floats:
        rows = at_entries(block, np.where(in_case[cells], 0, counts.n_vars))
        return kept.ravel()[rows + block.indices.astype(np.intp)]

    return thin_blocks(counts, keep, rng)


def resample(labels: pd.DataFrame, in_case: Bools, places: Bools, rng: np.random.Generator) -> Ints:
    """For each of `places`, a cell drawn with replacement from the same group and batch."""
    drawn = np.empty(len(labels), dtype=np.intp)
    for members in labels.groupby(2 * _strata(labels) + in_case).indices.values():
        drawn[members] = rng.choice(members, len(members))
    return drawn[places]


def _strata(labels: pd.DataFrame) -> Ints:
    """Numbers the combinations of batches."""
    if not (batches := batches_in(labels)):
        return np.zeros(len(labels), dtype=np.intp)
    return labels.groupby(batches, sort=False).ngroup().to_numpy()


def split_cells(
    labels: pd.DataFrame, share: float, in_case: Bools | None, rng: np.random.Generator
) -> Bools:
    """Made-up groups. With batches, the real labels are shuffled within each."""
    if not batches_in(labels) or in_case is None:
        return rng.permutation(len(labels)) < max(3, round(share * len(labels)))
    shuffled = in_case.copy()
    for members in labels.groupby(_strata(labels)).indices.values():
        shuffled[members] = rng.permutation(in_case[members])
    return shuffled


def split_samples(labels: pd.DataFrame, in_case: Bools | None, rng: np.random.Generator) -> Bools:
    """Made-up groups of samples that the batches leave comparable, as the real groups are."""
    for _ in range(MOST_DRAWS):
        made_up = _draw_samples(labels, in_case, rng)
        if not is_confounded(labels, made_up):
            return made_up
    raise NotApplicable("every split of the samples is confounded with the batches")


def _draw_samples(labels: pd.DataFrame, in_case: Bools | None, rng: np.random.Generator) -> Bools:
    """Whole samples or, where samples hold both groups, half of them swapped."""
    samples, names = pd.factorize(labels["sample"])
    if len(names) < FEWEST_SAMPLES:
        raise NotApplicable(
            f"a null that splits samples needs {FEWEST_SAMPLES} of them, and there are {len(names)}"
        )
    if in_case is None:
        return (rng.permutation(len(names)) < len(names) // 2)[samples]
    if (replication := Replication.of(samples, in_case)).is_paired:
        # Half of each kind, or the pairs that a test uses might all keep the real contrast.
        kinds, swapped = replication.in_rest + 2 * replication.in_case, np.zeros(len(names), bool)
        for kind in np.unique(kinds):
            alike = np.flatnonzero(kinds == kind)
            swapped[alike] = rng.permutation(len(alike)) < len(alike) // 2
        return in_case ^ swapped[samples]
    real = np.bincount(samples, in_case) / np.bincount(samples) > 0.5
    if min(real.sum(), (~real).sum()) < 2:
        raise NotApplicable("a null that splits samples needs two of them in each group")
    # Each real group gives its share of samples to the made-up case group, so that the real
    # effect falls on both sides alike.
    position = np.empty(len(names))
    for side in (real, ~real):
        position[side] = (rng.permutation(side.sum()) + rng.uniform(0.25, 0.75)) / side.sum()
    return (np.argsort(np.argsort(position)) < real.sum())[samples]


def planted_effects(
    matrix: Rows,
    in_case: Bools,
    samples: Ints | None,
    kept: Floats,
    candidates: Ints,
    planted_share: float,
    rng: np.random.Generator,
) -> Floats:
    """A log fold change for each gene: 0 for all but some `candidates`. `kept` thins the groups."""
    needed = EFFECT_SIZE * _standard_errors(matrix, in_case, samples, kept)
    effects = np.minimum(needed, np.log(LARGEST_FOLD))
    # Changing an abundant gene would shift the composition beyond what the real groups have.
    totals = gene_totals(matrix)
    impact = (totals * effects / totals.sum())[candidates]
    harmless = candidates[impact <= max(HARMLESS_IMPACT, np.median(impact))]
    # Where few genes have the counts for a plausible effect to show, take the best there are.
    enough = max((needed[harmless] <= effects[harmless]).sum(), FEWEST_PLANTED * 2)
    possible = harmless[np.argsort(needed[harmless], kind="stable")[:enough]]
    number = min(
        max(round(planted_share * len(candidates)), 2),
        max(len(possible) // 4, min(FEWEST_PLANTED, len(possible))),
    )
    planted = rng.choice(possible, number, replace=False)
    logfc = np.zeros(matrix.shape[1])
    if samples is not None:
        effects *= _cost_of_few(len(np.unique(2 * samples + in_case)))
    logfc[planted] = effects[planted] * np.where(np.arange(number) % 2, 1, -1)
    return logfc


def _cost_of_few(n_pools: int) -> float:
    """How much further out than a z a t must be, to be called."""
    return float(stdtrit(n_pools - 2 + BORROWED_FREEDOM, CALLED_TAIL) / ndtri(CALLED_TAIL))


def _standard_errors(matrix: Rows, in_case: Bools, samples: Ints | None, kept: Floats) -> Floats:
    """Of each gene's logFC after thinning: counting noise, plus the spread typical of its level.

    With its own spread, a gene with outliers would get a larger effect or none, which would hide
    what outliers cost a test of means.
    """
    from scnormbench.association.group_sums import sums_by_label

    if samples is not None:
        pools, labels = pd.factorize(2 * samples + in_case)
        matrix, in_case = Stored(sums_by_label(matrix, pools)), labels % 2 == 1
    depth, (sums, squares) = cell_totals(matrix), matrix.moments(np.ones((len(in_case), 1)))
    totals = np.maximum(sums[:, 0], 1e-9)
    shares = totals / depth.sum()
    spread = np.maximum((squares - totals) / (shares**2 * (depth @ depth)) - 1, 0)
    spread = pd.Series(spread).groupby(expression_bins(totals)).transform("median").to_numpy()
    variance = sum(
        1 / (shares * depth[side].sum() * keep) + spread / side.sum()
        for side, keep in zip((in_case, ~in_case), kept, strict=True)
    )
    return np.sqrt(variance)
