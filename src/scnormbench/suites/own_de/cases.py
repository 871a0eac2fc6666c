"""The cases of `own_de`: the user's cells in made-up groups, with known effects in a few genes."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from anndata import AnnData

from scnormbench.arrays import Bools, Floats, Ints, Selection
from scnormbench.designs.contrasts import MIN_GROUP_CELLS, Part, Study, nuisance, read_study
from scnormbench.designs.imbalance import Imbalance, thinning_for
from scnormbench.errors import InputError, NotApplicable
from scnormbench.experiment.case import Case, genes_to_score
from scnormbench.experiment.source import Source
from scnormbench.matrix.parts import cell_totals, is_on_disk, part_of, rows_of
from scnormbench.seeds import at_most, random_stream
from scnormbench.suites.own_de import differences, mimic

# Resampled draws score the genes within this fold: a marker's spread says nothing of theirs.
NEARLY_EQUAL, FEWEST_SCORED = 2, 50
# Groups with less of their reads in common, such as platelets and T cells, make no null.
LEAST_LEFT = 1 / 3
RARE_GROUP = 3 * MIN_GROUP_CELLS


@dataclass(frozen=True)
class Settings:
    replicates: int = 6
    scored_genes: int = 4000
    planted_share: float = 0.08

    def __post_init__(self) -> None:
        if self.replicates < 2 or self.scored_genes < 10 or not 0 < self.planted_share <= 0.25:
            raise InputError(
                "own_de needs 2 replicates, 10 scored_genes and a planted_share of at most 0.25"
            )


def mimics(source: Source, settings: Settings) -> Iterator[Case]:
    source.require_counts()
    study = read_study(source.whole, source.dataset)
    draw = shortlist_draws(source.whole, study, settings, source.design.max_cells, source.seed)
    return map(draw, range(settings.replicates))


def shortlist_draws(
    data: AnnData, study: Study, settings: Settings, max_cells: int | None, seed: int
) -> Callable[[int], Case]:
    """From a replicate's number to its case. The largest parts take turns, for two draws each."""
    parts, refusals = list[Draws](), []
    for part in study.testable:
        if 2 * len(parts) < settings.replicates:
            draws = Draws(Nulls(data, part, seed), settings, max_cells)
            try:
                draws(0)
                parts.append(draws)
            except NotApplicable as reason:
                refusals.append(str(reason))
    if not parts:
        raise NotApplicable(refusals[0])
    return lambda replicate: parts[replicate // 2 % len(parts)](replicate)


class Unshuffled(NamedTuple):
    """A contrast that differs in what shuffling would erase.

    In `counts` the means differ only by depth, once `kept` has thinned them. `genes` can be scored.
    """

    counts: AnnData
    in_case: Bools
    kept: Floats
    genes: Bools


@dataclass(frozen=True, eq=False)
class Nulls:
    """What is measured once of the real groups, for draws of any size."""

    data: AnnData
    part: Part
    seed: int

    @cached_property
    def counts(self) -> AnnData:
        return part_of(self.data, self.part.cells, self.part.genes)

    @property
    def labels(self) -> pd.DataFrame:
        return self.part.labels

    @cached_property
    def rare_cells(self) -> int:
        """The size of the smallest group, if it is a rare one beside larger ones, and else 0."""
        sizes = [int(self.part.in_case(case).sum()) for case in self.part.cases] or [0]
        return min(sizes) * (min(sizes) < RARE_GROUP <= max(sizes))

    @cached_property
    def contrasts(self) -> list[tuple[Bools, Imbalance]]:
        """Rare groups get draws of their own: with the others' imbalance they show nothing."""
        marks = map(self.part.in_case, self.part.cases)
        return [
            (in_case, Imbalance.measure(rows_of(self.counts), in_case))
            for in_case in marks
            if in_case.sum() >= RARE_GROUP or not self.rare_cells
        ]

    @cached_property
    def imbalance(self) -> Imbalance:
        measured = [each for _, each in self.contrasts]
        if not measured:
            return Imbalance.twofold(self.counts.n_vars)
        worst, effects = Imbalance.worst_of(measured), self.real_effects
        # Size factors of samples follow the genes that move, so those move in the null too.
        moving = np.abs(effects) > np.median(np.abs(effects))
        return replace(worst, carriers=np.where(moving, np.exp(effects), worst.carriers))

    @cached_property
    def deepest(self) -> tuple[Bools, Imbalance]:
        """The contrast with the widest gap in depth."""
        return max(self.contrasts, key=lambda each: abs(np.log(each[1].depth)))

    @cached_property
    def real_effects(self) -> Floats:
        """The clear log fold changes between its groups of samples. Without samples, none."""
        if "sample" not in self.labels:
            return np.zeros(self.counts.n_vars)
        return differences.between_samples(self.counts, self.labels, self.deepest[0])

    @cached_property
    def in_case(self) -> Bools | None:
        """The real labels of the most uneven contrast."""
        uneven = (
            marks for marks, each in self.contrasts if each.case_share == self.imbalance.case_share
        )
        return next(uneven, None)

    @cached_property
    def levelled(self) -> AnnData:
        """Without the real gap in depth, nor the real effects between samples.

        Otherwise each made-up group would mix deep and shallow cells. Their depths would overlap
        more than the real groups' do, and tests that regress on depth would look better than they
        are. And real effects would pass for noise between samples, and hide the planted ones.
        """
        if not self.contrasts:
            return self.counts
        (in_case, gap), rng = self.deepest, random_stream(self.seed, "own_de", "level")
        # Levelled, an abundant gene that is all but off in one group could carry no composition.
        stays = (gap.carriers != 1) & (np.abs(self.real_effects) > np.log(mimic.LARGEST_FOLD))
        ratios = gap.depth * np.exp(np.where(stays, 0, self.real_effects))
        return mimic.thin_groups(self.counts, in_case, thinning_for(1 / ratios), rng)

    @cached_property
    def unshuffled(self) -> Unshuffled | None:
        if not self.contrasts or "sample" in self.labels:
            return None
        rng = random_stream(self.seed, "own_de", "spread")
        excess = [
            np.inf
            if each.saturation.any()
            else differences.in_spread(self.counts, self.labels, marks, each.depth, rng)
            for marks, each in self.contrasts
        ]
        for position in np.argsort(excess)[::-1]:
            if excess[position] < differences.NOTABLE_SPREAD:
                break
            in_case, own = self.contrasts[position]
            wanted = own.depth * np.exp(own.saturation)
            ratios = wanted / differences.ratios(self.counts, self.labels, in_case)
            counts = mimic.thin_groups(self.counts, in_case, thinning_for(ratios), rng)
            scored = np.abs(np.log(ratios)) < np.log(NEARLY_EQUAL)
            scored &= differences.well_founded(counts, in_case)
            left, before = (
                np.bincount(in_case, cell_totals(rows_of(c))) for c in (counts, self.counts)
            )
            if scored.sum() >= FEWEST_SCORED and (left / before).min() >= LEAST_LEFT:
                # Thinning has changed the cells' sizes, and added noise of its own.
                kept = thinning_for(wanted / differences.ratios(counts, self.labels, in_case))
                return Unshuffled(counts, in_case, kept, scored)
        return None


@dataclass(frozen=True, eq=False)
class Draws:
    """Called with a replicate's number, gives its case of at most `max_cells` cells."""

    nulls: Nulls
    settings: Settings
    max_cells: int | None = None
    purpose: str = "own_de"

    def __call__(self, replicate: int) -> Case:
        nulls, rng = self.nulls, random_stream(self.nulls.seed, self.purpose, replicate)
        if replicate % 2 and nulls.unshuffled:
            whole, real, kept, founded = nulls.unshuffled
            scored: Ints = np.flatnonzero(founded)
            scored = scored[:: -(-len(scored) // self.settings.scored_genes)]
            cells = mimic.resample(nulls.labels, real, self._subsample(real), rng)
            # A file is read far quicker in order.
            cells = np.sort(cells) if is_on_disk(whole) else cells
            names = [f"cell{number}" for number in range(len(cells))]
            with warnings.catch_warnings(action="ignore"):  # Of repeated names.
                counts = self._part(whole, cells)
            counts.obs_names, made_up = names, real[cells]
            labels = nulls.labels.iloc[cells].set_axis(names)
        else:
            counts, labels, in_case = self._shuffled
            kept, scored = nulls.imbalance.kept_reads(), self._scored
            if "sample" in labels:
                made_up = mimic.split_samples(labels, in_case, rng)
            elif nulls.rare_cells and replicate % 3 == 2:
                kept, made_up = np.ones_like(kept), rng.permutation(len(labels)) < nulls.rare_cells
            else:
                share = nulls.imbalance.case_share if in_case is None else in_case.mean()
                made_up = mimic.split_cells(labels, share, in_case, rng)
        samples = pd.factorize(labels["sample"])[0] if "sample" in labels else None
        logfc = mimic.planted_effects(
            rows_of(counts), made_up, samples, kept, scored, self.settings.planted_share, rng
        )
        thinned = mimic.thin_groups(counts, made_up, kept * thinning_for(np.exp(logfc)), rng)
        case = Case.of(f"own{replicate}", thinned, scored)
        case.truth.obs["in_case"], case.truth.var["logfc"] = made_up, logfc[scored]
        if samples is not None:
            case.truth.obs["sample"] = samples
        if (batches := nuisance(labels)) is not None:
            case.truth.obsm["batches"] = batches
        return case

    @cached_property
    def _shuffled(self) -> tuple[AnnData, pd.DataFrame, Bools | None]:
        nulls, chosen = self.nulls, self._subsample(self.nulls.in_case)
        counts = (
            nulls.levelled
            if chosen.all() and not self.max_cells
            else self._part(nulls.levelled, chosen)
        )
        return (
            counts,
            nulls.labels[chosen],
            None if nulls.in_case is None else nulls.in_case[chosen],
        )

    @cached_property
    def _scored(self) -> Ints:
        scored = genes_to_score(self._shuffled[0], self.settings.scored_genes)
        return scored[self.nulls.imbalance.carriers[scored] == 1]

    def _part(self, counts: AnnData, cells: Selection) -> AnnData:
        return part_of(counts, cells, in_memory=self.max_cells is not None)

    def _subsample(self, in_case: Bools | None) -> Bools:
        """The same share of each group, but never so few that a small one vanishes."""
        n_cells, rng = len(self.nulls.labels), random_stream(self.nulls.seed, self.purpose)
        share, chosen = min(1, (self.max_cells or n_cells) / n_cells), np.zeros(n_cells, dtype=bool)
        for side in [~chosen] if in_case is None else [in_case, ~in_case]:
            number = max(RARE_GROUP, round(side.sum() * share))
            chosen[at_most(number, np.flatnonzero(side), rng)] = True
        return chosen
