from functools import cache

import numpy as np
import pytest
from scipy import sparse

from scnormbench import InputError
from scnormbench.matrix.validation import check_counts

RNG = np.random.default_rng


@cache
def counts(depth):
    """Cells × genes at the depth of UMIs (0.3) or of reads (60)."""
    rng = RNG(1)
    means = depth * np.outer(rng.lognormal(0, 0.5, 30), rng.lognormal(0, 1.8, 1500))
    return rng.negative_binomial(2, 2 / (2 + means)).astype(float)


def per(values, total):
    return values / values.sum(axis=1, keepdims=True) * total


LENGTHS = RNG(2).lognormal(0.7, 0.6, 1500)
FACTORS = RNG(3).lognormal(0, 0.4, (30, 1))
NORMALIZED = {
    "cpm": lambda y: per(y, 1e6),
    "rounded cpm": lambda y: np.rint(per(y, 1e6)),
    "cpm of some genes": lambda y: per(y, 1e6)[:, :300],
    "tpm": lambda y: per(y / LENGTHS, 1e6).round(2),
    "fpkm": lambda y: (per(y, 1e6) / LENGTHS).round(2),
    "size factors": lambda y: y / FACTORS,
    "rounded size factors": lambda y: (y / FACTORS).round(3),
    "log1p": np.log1p,
    "log2": lambda y: np.log2(y + 1).round(3),
    "log cp10k": lambda y: np.log1p(per(y, 1e4)),
    "log tpm": lambda y: np.log2(per(y / LENGTHS, 1e6) + 1),
    "log with an offset": lambda y: np.log2(y / FACTORS + 4),
    "square root": np.sqrt,
    "half the cells": lambda y: np.vstack([y[:15], (y / FACTORS)[15:]]),
}
COUNTS = {
    "raw": lambda y: y,
    "equal depths": lambda y: RNG(4).multinomial(10**6, per(y, 1)),
    "shared reads": lambda y: (
        y * np.where(np.arange(1500) % 2, 1, RNG(5).uniform(0.3, 1.7, y.shape))
    ),
    "halves": lambda y: y + (RNG(6).random(y.shape) < 0.1) / 2,
    "all rescaled": lambda y: (y * RNG(7).uniform(0.8, 1.2, y.shape)).round(2),
    "zeros": np.zeros_like,
}


@pytest.mark.parametrize("depth", [0.3, 60])
@pytest.mark.parametrize("name", NORMALIZED)
def test_normalized_values_are_refused(name, depth):
    with pytest.raises(InputError, match="normalized"):
        check_counts(sparse.csr_matrix(NORMALIZED[name](counts(depth)), dtype=np.float32), "x")


@pytest.mark.parametrize("depth", [0.3, 60])
@pytest.mark.parametrize("name", COUNTS)
def test_raw_and_estimated_counts_pass(name, depth):
    assert check_counts(sparse.csr_matrix(COUNTS[name](counts(depth))), "x") is None


@pytest.mark.parametrize(("value", "word"), [(-1, "negative"), (np.nan, "NaN"), (np.inf, "NaN")])
def test_impossible_values(value, word):
    with pytest.raises(InputError, match=word):
        check_counts(sparse.csr_matrix([[1, value], [2, 0]]), "x")
