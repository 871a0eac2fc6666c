"""Numbers that sit beside the counts and are no counts."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse

from scnormbench import read_counts

CELLS = pd.DataFrame(
    np.random.default_rng(0).poisson(3, (6, 4)),
    [f"ACGTACGT{'A' * number}" for number in range(6)],
    ["ACTB", "GC", "GAPDH", "LYZ"],
)
GENES = CELLS.T
TABLES = {
    "a sample column": CELLS.assign(sample=[1, 1, 2, 2, 3, 3]),
    "a time column": CELLS.assign(timepoint=12),
    "a row of totals": CELLS.assign(nUMI=CELLS.sum(axis=1)).T,
    "gene lengths": GENES.assign(transcript_length=1500, baseMean=3),
    "R's old row numbers": GENES.reset_index(names="gene").reset_index(names="X"),
    "pandas' old row numbers": CELLS.reset_index(names="cell").reset_index(names="level_0"),
}


@pytest.mark.parametrize("name", TABLES)
def test_annotation_is_no_gene_and_no_cell(name, tmp_path):
    TABLES[name].to_csv(tmp_path / "counts.csv")
    pd.testing.assert_frame_equal(read_counts(tmp_path / "counts.csv").to_df(), CELLS, False)


def test_a_lone_column_is_counts_whatever_its_heading(tmp_path):
    GENES.iloc[:, 0].rename("sample").to_csv(tmp_path / "counts.csv", index_label="gene")
    assert read_counts(tmp_path / "counts.csv").X.toarray().tolist() == [list(CELLS.iloc[0])]


@pytest.mark.parametrize("loaded_entries", [1, 1000])
def test_an_h5ad_with_genes_in_obs_is_turned(loaded_entries, tmp_path, monkeypatch):
    monkeypatch.setattr("scnormbench.reading.large.LOADED_ENTRIES", loaded_entries)
    turned = AnnData(sparse.csr_matrix(GENES), GENES[[]], CELLS[[]])
    turned.write_h5ad(tmp_path / "counts.h5ad")
    pd.testing.assert_frame_equal(read_counts(tmp_path / "counts.h5ad").to_df(), CELLS, False)
