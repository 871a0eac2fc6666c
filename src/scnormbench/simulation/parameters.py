"""Checking the numbers that a config gives to a simulator or a suite."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from numbers import Integral, Real
from typing import Any

from scnormbench.errors import InputError


@dataclass(frozen=True)
class Range:
    """The values that a parameter may take, and how an error names them."""

    words: str
    low: float = -inf
    high: float = inf
    whole: bool = False
    above_low: bool = False

    def check(self, **parameters: Any) -> None:
        for name, value in parameters.items():
            if not self._holds(value):
                raise InputError(f"{name} must be {self.words}, not {value!r}")

    def check_each(self, **parameters: Any) -> None:
        for name, values in parameters.items():
            if isinstance(values, str) or not isinstance(values, Sequence) or not values:
                raise InputError(f"{name} must be a list of numbers, not {values!r}")
            for value in values:
                self.check(**{f"each of {name}": value})

    def _holds(self, value: Any) -> bool:
        if isinstance(value, bool) or not isinstance(value, Integral if self.whole else Real):
            return False
        number = float(value)
        inside = self.low <= number <= self.high and abs(number) < inf
        return inside and not (self.above_low and number == self.low)


def at_least(low: int) -> Range:
    return Range(f"a whole number of at least {low}", low, whole=True)


def check_switches(**parameters: Any) -> None:
    for name, value in parameters.items():
        if not isinstance(value, bool):
            raise InputError(f"{name} must be true or false, not {value!r}")


FINITE = Range("a finite number")
POSITIVE = Range("a number above 0", 0, above_low=True)
NOT_NEGATIVE = Range("a number of at least 0", 0)
PROBABILITY = Range("a number from 0 to 1", 0, 1)
SHARE = Range("a number above 0 and at most 1", 0, 1, above_low=True)
