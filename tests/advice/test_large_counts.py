"""Counts that are too large to load get the advice that they would get in memory."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import as_dataset, toy_counts

import scnormbench as snb
from scnormbench.advice.running import supervised
from scnormbench.config.loading import load_config
from scnormbench.config.plan import make_plan
from scnormbench.datasets.prepare import prepare
from scnormbench.designs.contrasts import read_study
from scnormbench.experiment.design import Design
from scnormbench.experiment.source import Source
from scnormbench.matrix.on_disk import FileRows
from scnormbench.matrix.parts import is_on_disk, part_of, rows_of
from scnormbench.methods.storage import write_anndata
from scnormbench.suites.own_de.cases import Draws, Nulls, Settings

LARGE = 30_000


@pytest.fixture
def counts():
    """With an empty cell and gene, and one group at half the depth."""
    data = toy_counts(600, 300)
    dense, in_b = data.X.toarray(), (data.obs["group"] == "b").to_numpy()
    dense[in_b] = np.random.default_rng(0).binomial(dense[in_b].astype(int), 0.5)
    dense[7], dense[:, 11] = 0, 0
    data.X = sparse.csr_matrix(dense.astype(np.float32))
    data.obs["donor"] = pd.Categorical(np.arange(600) // 2 % 8)
    assert data.X.nnz > 2 * LARGE
    return data


@pytest.fixture
def backed(tmp_path, monkeypatch):
    """Opens counts on disk. From then on, loading a large part of any file is an error."""

    def stacked(rows, *, packs, load=FileRows._stacked):
        loaded = load(rows, packs=packs)
        assert len(loaded.data) < 1.2 * LARGE
        return loaded

    def open_backed(data):
        monkeypatch.setattr("scnormbench.matrix.large.SPILLED_ENTRIES", LARGE)
        monkeypatch.setattr("scnormbench.matrix.counts.HELD_ENTRIES", LARGE // 2)
        monkeypatch.setattr("scnormbench.matrix.values.BLOCK_ENTRIES", 20_000)
        monkeypatch.setattr("scnormbench.association.group_tests.wilcoxon.BATCH_ENTRIES", LARGE)
        monkeypatch.setattr("scnormbench.association.score.composition.MOST_GENES", 60)
        monkeypatch.setattr(FileRows, "_stacked", stacked)
        data.write_h5ad(tmp_path / "counts.h5ad")
        return anndata.read_h5ad(tmp_path / "counts.h5ad", backed="r")

    return open_backed


def dense(data):
    return np.vstack([block.toarray() for _, block in rows_of(data).row_blocks()])


@pytest.mark.parametrize(
    "study", [{"tests": "linear,nb_score,wilcoxon"}, {"sample": "donor", "tests": "pseudobulk"}]
)
def test_the_advice_is_the_same(counts, backed, study):
    options = {"methods": "log1p_cp10k,pflog", "progress": False, **study}
    opened = backed(counts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "scnormbench.advice.api.load_config",
            lambda given: load_config(given | {"design": {"max_cells": 150}}),
        )
        ours, expected = (snb.advise(data, "group", **options) for data in (opened, counts))
    assert is_on_disk(ours.data) and not is_on_disk(expected.data)
    assert len(ours.de) > 200
    assert set(ours.candidates.query("stage == 'confirmation'")["cells"]) == {599}
    for table in ("candidates", "de", "untested", "expression"):
        pd.testing.assert_frame_equal(getattr(ours, table), getattr(expected, table), rtol=1e-6)
    assert repr(ours) == repr(expected)


def test_a_resampled_draw_keeps_each_cell_in_its_group(counts, backed):
    rng, in_b = np.random.default_rng(0), (counts.obs["group"] == "b").to_numpy()
    noise = np.where(in_b[:, None], rng.gamma(1, 1, (600, 300)), 1)
    counts.X = sparse.csr_matrix(rng.poisson(4 * noise).astype(np.float32))
    data = backed(counts)
    nulls = Nulls(data, read_study(data, as_dataset({"group": "group"})).parts[0], 1)
    case = Draws(nulls, Settings())(1)
    assert nulls.unshuffled and is_on_disk(case.counts)
    assert case.counts.obs_names.is_unique
    marks, drawn = case.truth.obs["in_case"].to_numpy(), dense(case.counts)
    np.testing.assert_array_equal(marks, case.counts.obs["group"] == "b")
    assert drawn[marks].var(axis=1).min() > drawn[~marks].var(axis=1).max()


@pytest.mark.parametrize("largest", [9, 0.5, 70_000])
def test_a_run_writes_and_samples_its_counts_without_loading_them(
    counts, backed, tmp_path, largest
):
    counts.X.data[0], dataset = largest, as_dataset({"group": "group"})
    expected = prepare(counts.copy(), dataset, np.random.default_rng(0))
    write_anndata(prepare(backed(counts), dataset, np.random.default_rng(0)), tmp_path / "qc.h5ad")
    written = anndata.read_h5ad(tmp_path / "qc.h5ad")
    np.testing.assert_array_equal(written.X.toarray(), expected.X.toarray())
    pd.testing.assert_frame_equal(written.obs.astype(str), expected.obs.astype(str))
    design = Design(max_cells=100)
    source = Source.read(tmp_path / "qc.h5ad", dataset, design, 1)
    assert is_on_disk(source.whole)
    np.testing.assert_array_equal(
        dense(source.data), dense(Source(expected, dataset, design, 1).data)
    )


def test_a_supervised_method_reads_a_part_that_has_no_path(counts, backed, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    part = part_of(backed(counts), slice(10, None))
    assert is_on_disk(part) and not list(scratch.iterdir())
    plan = make_plan(load_config({"methods": ["pflog"]}))
    with supervised(plan.methods.values(), 1) as normalize:
        values = normalize("pflog", part).values
    expected = snb.normalize(counts[10:].copy(), "pflog").values
    np.testing.assert_allclose(values.block(slice(20)), expected.block(slice(20)))
