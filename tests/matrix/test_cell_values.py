import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from support import toy_counts

import scnormbench as snb
from scnormbench.matrix.cell_values import by_cell, encode, one_by_cell

NUMBERED = pd.DataFrame(index=["0", "1", "2"])


@pytest.mark.parametrize(
    "given",
    [
        pd.Series([12, 10, 11], [2, 0, 1]),
        pd.Series([10, 11, 12, 13]),
        {"2": 12, "0": 10, "1": 11},
        np.array([10, 11, 12]),
    ],
)
def test_numbered_cells_are_matched_by_their_numbers(given):
    assert one_by_cell(given, NUMBERED, "case").tolist() == [10, 11, 12]


def test_an_index_that_could_be_positions_or_numbers_is_refused():
    with pytest.raises(snb.InputError, match="positions or the cells' numbers"):
        by_cell(pd.Series([1, 2, 3]), NUMBERED[::-1], "case")
    with pytest.raises(snb.InputError, match="lacks 1 of the cells"):
        by_cell(pd.Series([1, 2, 3], [2, 1, 7]), NUMBERED, "case")
    named = NUMBERED.set_axis(list("abc"))
    assert one_by_cell(pd.Series([1, 2, 3], [2, 0, 1]), named, "case").tolist() == [1, 2, 3]


@pytest.mark.parametrize("gap", [None, "", "NA", "#N/A"])
@pytest.mark.parametrize("dtype", [object, "category"])
def test_a_missing_label_is_no_level(gap, dtype):
    obs = NUMBERED.assign(donor=pd.array(["d1", "d2", gap], dtype=dtype))
    with pytest.raises(snb.InputError, match=r"missing .* in 'donor'"):
        by_cell("donor", obs, "sample")


@pytest.mark.parametrize("given", [1.5, 7, object()])
def test_a_single_value_is_refused(given):
    with pytest.raises(snb.InputError):
        by_cell(given, NUMBERED, "covariates")


def test_numbered_batches_are_levels_and_floats_a_slope():
    counts = toy_counts()
    lanes, result = np.append(np.arange(119) % 3 + 1, 4), snb.normalize(counts, "log1p_pf")
    numbered, named, slope = (
        snb.de(result, counts.obs["group"] == "b", covariates=each)
        for each in (lanes, lanes.astype(str), lanes.astype(float))
    )
    np.testing.assert_allclose(numbered["p"], named["p"])
    assert not np.allclose(numbered["p"], slope["p"])
    assert encode(pd.DataFrame({"genes": [5, 5, 9, 9, 20]})).shape == (5, 1)


def test_measurements_are_never_fitted_as_levels():
    scores, obs = np.linspace(0, 1, 120), toy_counts().obs
    np.testing.assert_array_equal(encode(by_cell(scores.astype(object), obs, "x"))[:, 0], scores)
    with pytest.raises(snb.InputError, match="look like measurements"):
        encode(by_cell(scores.astype(str), obs, "x"))
    lanes = [f"{plate}.{lane}" for plate in range(15) for lane in range(1, 5)]
    assert encode(pd.DataFrame({"lane": lanes * 10})).shape == (600, 60)


@pytest.mark.parametrize("dtype", ["float16", ">i4", object])
def test_counts_of_a_type_that_scipy_lacks(dtype):
    x = np.random.default_rng(0).poisson(3, (20, 15))
    result = snb.normalize(AnnData(x.astype(dtype)), "raw")
    np.testing.assert_array_equal(result.values.block(), x)
