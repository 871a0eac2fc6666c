"""A sample of a file that is too large to load."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import as_dataset, toy_counts

import scnormbench as snb
from scnormbench.config.loading import load_config
from scnormbench.config.plan import make_plan
from scnormbench.datasets.prepare import prepare
from scnormbench.experiment.design import Design
from scnormbench.experiment.source import Source
from scnormbench.pipeline import launch, resources
from scnormbench.pipeline.out_folder import OutFolder
from scnormbench.reading.large import BYTES_PER_ENTRY


@pytest.fixture
def large(tmp_path, monkeypatch):
    data = toy_counts()
    data.X = data.X.astype(np.float32)
    data.obs["group"] = pd.Categorical(["rare", *data.obs["group"][1:]])
    data.obsm["spikes"] = pd.DataFrame({"ERCC-1": np.arange(data.n_obs)}, data.obs_names)
    data.write_h5ad(tmp_path / "large.h5ad")
    monkeypatch.setattr("scnormbench.reading.large.LOADED_ENTRIES", 10)
    return tmp_path / "large.h5ad"


def prepared(path, entry, *, in_memory=False):
    data = snb.read_counts(path, in_memory=in_memory)
    assert data.isbacked != in_memory
    return prepare(data, as_dataset(entry), np.random.default_rng(0))


@pytest.mark.parametrize(
    "entry", [{}, {"max_cells": 30}, {"subset": {"group": ["b"]}, "max_cells": 30, "max_genes": 50}]
)
def test_cells_read_from_disk_are_those_of_the_loaded_file(large, entry):
    ours, expected = prepared(large, entry), prepared(large, entry, in_memory=True)
    assert not ours.isbacked
    assert ours.n_obs == entry.get("max_cells", 120)
    assert ours.X.dtype == expected.X.dtype
    np.testing.assert_array_equal(ours.X.toarray(), expected.X.toarray())
    pd.testing.assert_frame_equal(ours.obs, expected.obs)
    pd.testing.assert_frame_equal(ours.var, expected.var)
    pd.testing.assert_frame_equal(ours.obsm["spikes"], expected.obsm["spikes"])


def test_more_cells_than_fit_in_memory_are_refused_but_a_sample_is_not(large, monkeypatch):
    half = SimpleNamespace(total=BYTES_PER_ENTRY * toy_counts().X.nnz // 2)
    monkeypatch.setattr("psutil.virtual_memory", lambda: half)
    dataset = as_dataset({"path": large})
    with pytest.raises(snb.InputError, match=r"120 cells would need .* --max-cells"):
        Source.read(large, dataset, Design(), 1)
    assert prepared(large, {"max_cells": 40}).n_obs == 40
    plan = make_plan(load_config({"path": large, "max_cells": 100}))
    with pytest.raises(snb.InputError, match="100 cells would need"):
        launch.begin(plan, OutFolder(large.parent / "out"), [], is_local=True)
    assert not (large.parent / "out").exists()


def test_the_declared_memory_is_that_of_the_sample(large, monkeypatch):
    monkeypatch.setattr(resources, "BASE_MB", 0)
    monkeypatch.setattr(resources, "MB_PER_MILLION_COUNTS", 1e6)
    whole, entries = as_dataset({"path": large}), toy_counts().X.nnz
    sample = as_dataset({"path": large, "max_cells": 30})
    assert resources.reading_memory_mb(whole, [large], {}, 1) == entries
    assert resources.reading_memory_mb(sample, [large], {}, 1) == entries // 4
    assert resources.reading_memory_mb(sample, [large], {}, 2) == 2 * entries
    large.write_bytes(large.read_bytes()[:3000])
    assert resources.reading_memory_mb(whole, [large], {}, 1) == 0
