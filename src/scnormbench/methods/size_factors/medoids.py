"""Kaufman and Rousseeuw's CLARA for single numbers: k-medoids of a few small samples."""

from collections.abc import Iterator

import numpy as np

from scnormbench.arrays import Floats, Ints

SAMPLES = 5


def clara(values: Floats, number: int) -> Floats:
    """The medoids of the sample that serves all values best. Needs `80 + 4·number` values."""
    draws = _fixed_draws(len(values))
    best, least = np.empty(0, dtype=np.int64), np.inf
    for _ in range(SAMPLES):
        drawn = set(best.tolist())
        while len(drawn) < 40 + 2 * number:
            drawn.add(next(draws))
        sample = np.array(sorted(drawn))
        medoids = sample[_pam(np.abs(values[sample, None] - values[sample]), number)]
        cost = np.abs(values[:, None] - values[medoids]).min(axis=1).sum()
        if cost < least:
            best, least = medoids, cost
    return values[best]


def _fixed_draws(length: int) -> Iterator[int]:
    """The congruential generator of R's `clara`, so that the samples are the same as there."""
    state = 0
    while True:
        state = (5761 * state + 999) % 2**16
        yield state * length // 2**16


def _pam(distances: Floats, number: int) -> Ints:
    """Add medoids greedily, then make the best swap while one lowers the total distance."""

    def costs_of_adding(medoids: list[int]) -> Floats:
        nearest = distances[medoids].min(axis=0, initial=np.inf)
        costs = np.minimum(distances, nearest).sum(axis=1).round(10)
        costs[medoids] = np.inf
        return costs

    medoids: list[int] = []
    for _ in range(number):
        medoids.append(len(distances) - 1 - int(costs_of_adding(medoids)[::-1].argmin()))
    while True:
        medoids.sort()
        swaps = np.array([costs_of_adding(medoids[:i] + medoids[i + 1 :]) for i in range(number)])
        entering, leaving = divmod(int(swaps.T.argmin()), number)
        if swaps[leaving, entering] >= swaps[0, medoids[0]] - 1e-9:
            return np.array(medoids)
        medoids[leaving] = entering
