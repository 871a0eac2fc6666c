"""One small matrix, and ways to write it as other programs do."""

import gzip
import io

import h5py
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import mmwrite


def barcodes(count, seed=0):
    letters = np.random.default_rng(seed).choice(list("ACGT"), (count, 14))
    return ["".join(row) + "-1" for row in letters]


def example(n_genes=30, n_cells=12, seed=0):
    """Genes × cells. The first genes have names that careless readers turn into something else."""
    rng = np.random.default_rng(seed)
    means = np.outer(rng.lognormal(0.7, 1.3, n_genes), rng.lognormal(0, 0.4, n_cells))
    genes = ["NA", "nan", "TRUE", "7SK", *(f"G{at}" for at in range(4, n_genes))]
    return pd.DataFrame(rng.poisson(means), index=genes, columns=barcodes(n_cells, seed))


def ensembl(count):
    return [f"ENSG{at:011d}" for at in range(count)]


def lines(*columns, delimiter="\t"):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def market(matrix):
    file = io.BytesIO()
    mmwrite(file, sparse.coo_matrix(np.asarray(matrix)), symmetry="general")
    return file.getvalue()


def zipped(content):
    return gzip.compress(content.encode() if isinstance(content, str) else content, 1, mtime=0)


def triplet(table, prefix="", types=None):
    """The three files of Cell Ranger 3, by name."""
    types = types or ["Gene Expression"] * len(table)
    return {
        f"{prefix}matrix.mtx.gz": zipped(market(table)),
        f"{prefix}features.tsv.gz": zipped(lines(ensembl(len(table)), table.index, types)),
        f"{prefix}barcodes.tsv.gz": zipped(lines(table.columns)),
    }


def cell_ranger_h5(table, types=None, genome=None):
    """Version 3, or version 2 if `genome` is given."""
    content, matrix = io.BytesIO(), sparse.csc_matrix(table.to_numpy(dtype=np.int32))
    texts = {"barcodes": table.columns}
    if genome:
        texts |= {"genes": ensembl(len(table)), "gene_names": table.index}
    else:
        texts |= {"features/id": ensembl(len(table)), "features/name": table.index}
        texts["features/feature_type"] = types or ["Gene Expression"] * len(table)
    with h5py.File(content, "w") as file:
        group = file.create_group(genome or "matrix")
        for name in ("data", "indices", "indptr", "shape"):
            group[name] = getattr(matrix, name)
        for name, values in texts.items():
            group[name] = np.array(list(values), dtype="S")
    return content.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def assert_same(data, table, *, names=True):
    assert data.X.format == "csr"
    np.testing.assert_array_equal(data.X.toarray().T, table.to_numpy())
    if names:
        assert list(data.obs_names) == list(table.columns)
        assert list(data.var_names) == list(table.index)
