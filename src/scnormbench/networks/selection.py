"""Choosing polynomial covariates, one at a time, until null co-expression is uniform."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from scnormbench.arrays import Floats
from scnormbench.association.regression import degrees_of_freedom, unit_residuals
from scnormbench.networks.coexpression import Correlations, critical_correlations

# A term is the product of the summaries, each raised to its power.
Term = tuple[int, ...]

KS_POINTS = 200


@dataclass(frozen=True)
class Step:
    """`tried` has the KS distance that each candidate would give."""

    term: Term
    distance: float
    tried: dict[Term, float]


class NullGenes:
    """Unrelated genes, cells × genes, with the covariates chosen so far."""

    def __init__(self, genes: Floats, basis: Floats) -> None:
        self._basis = basis
        self._unit = unit_residuals(genes, basis)[0]
        self._correlations = Correlations(self._unit.T @ self._unit, degrees_of_freedom(basis))

    def distance(self, covariate: Floats | None = None) -> float:
        """The KS distance of all pairs' p-values from uniform, perhaps with one more covariate."""
        correlations = self._correlations
        if covariate is not None and (new := self._new_part(covariate)).any():
            correlations = correlations.given(self._unit.T @ new[:, 0])
        r = correlations.r
        sizes = np.sort(np.abs(r[np.tri(len(r), k=-1, dtype=bool)]))
        levels, limits = _ks_grid(correlations.dof)
        return float(np.abs(1 - np.searchsorted(sizes, limits) / len(sizes) - levels).max())

    def add(self, covariate: Floats) -> None:
        if (new := self._new_part(covariate)).any():
            self._correlations = self._correlations.given(self._unit.T @ new[:, 0])
            self._basis = np.hstack([self._basis, new])
            self._unit = unit_residuals(self._unit, new)[0]

    def _new_part(self, covariate: Floats) -> Floats:
        return unit_residuals(covariate[:, None], self._basis)[0]


@cache
def _ks_grid(dof: int) -> tuple[Floats, Floats]:
    levels = np.arange(1, KS_POINTS) / KS_POINTS
    return levels, critical_correlations(levels, dof)


def term_values(summaries: Floats, term: Term) -> Floats:
    spread = summaries.std(axis=0)
    standardized = (summaries - summaries.mean(axis=0)) / np.where(spread > 0, spread, 1)
    return (standardized ** np.array(term)).prod(axis=1)


def candidates(chosen: set[Term]) -> list[Term]:
    """The terms whose every lower term is chosen already."""

    def moved(term: Term, place: int, step: int) -> Term:
        return (*term[:place], term[place] + step, *term[place + 1 :])

    raised = {moved(term, place, 1) for term in chosen for place in range(len(term))} - chosen
    return sorted(
        term
        for term in raised
        if all(moved(term, place, -1) in chosen for place, power in enumerate(term) if power)
    )


def select_forward(genes: NullGenes, summaries: Floats, steps: int) -> list[Step]:
    """Add the best candidate `steps` times. The first `Step` is the start, with no term added."""
    constant = (0,) * summaries.shape[1]
    path = [Step(constant, genes.distance(), {})]
    for _ in range(steps):
        terms = candidates({step.term for step in path})
        tried = {term: genes.distance(term_values(summaries, term)) for term in terms}
        best = min(tried, key=tried.__getitem__)
        genes.add(term_values(summaries, best))
        path.append(Step(best, tried[best], tried))
    return path


def steps_needed(path: list[Step], tolerance: float) -> int:
    """The first step that comes within `tolerance` of the best distance on the whole path."""
    best = min(step.distance for step in path)
    return next(number for number, step in enumerate(path) if step.distance <= best + tolerance)
