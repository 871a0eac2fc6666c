"""Each method and test on ten times the cells, beside itself: a ratio of 0.1 is linear."""

from functools import partial

import numpy as np
from inputs import LARGE, SMALL, in_case
from race import Race, Side

from scnormbench.association.registry import all_tests, find_test
from scnormbench.methods.declaration import built_in_scripts, find_method

NATIVE_METHODS = [name for name in built_in_scripts() if find_method(name).is_native]
NEARLY_LINEAR = 0.08
SAMPLES = 8


def method(name, data):
    """With one pass over the values, for which a compact result pays only when it is read."""
    import scnormbench as snb

    def work():
        values = snb.normalize(data, name).values
        values.times(np.ones(values.shape[1]))

    return work


def test(name, data):
    """Each time on a new result, which has not yet kept a copy of its counts by gene."""
    import scnormbench as snb

    samples = np.arange(data.n_obs) % SAMPLES if find_test(name).by_sample else None
    case = in_case(data)
    return lambda: snb.de(snb.normalize(data, "log1p_pf"), case, name, sample=samples)


def race(name, prepare) -> Race:
    return Race(name, Side(LARGE, prepare), Side(SMALL, prepare, SMALL.name), NEARLY_LINEAR)


RACES = [
    *(race(n, partial(method, n)) for n in NATIVE_METHODS if not find_method(n).limits),
    *(race(f"test {name}", partial(test, name)) for name in all_tests()),
]
