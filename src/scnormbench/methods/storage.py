"""Files of cases and of results.

Those that only pass from one job to the next are pickles, as an .h5ad takes longer to open than
most methods take to run. A result refers to the counts of its case, and does not copy them.
"""

import pickle
from pathlib import Path
from typing import IO, Any

import anndata
import pandas as pd
from anndata import AnnData
from scipy import sparse

from scnormbench.matrix import counts as held
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.hdf5 import append_all, begin_sparse, writing_hdf5
from scnormbench.matrix.on_disk import FileRows
from scnormbench.matrix.parts import is_on_disk, labels_of, rows_of
from scnormbench.matrix.streamed import csr_blocks
from scnormbench.matrix.values import Stored
from scnormbench.methods.result import Normalized
from scnormbench.paths import atomic_output


def write_anndata(data: AnnData, path: Path) -> None:
    """Counts that are on disk are copied a block at a time."""
    rows = rows_of(data) if is_on_disk(data) else None
    data = labels_of(data) if rows else data
    with atomic_output(path) as scratch:
        with (
            writing_hdf5(scratch) as file,
            anndata.settings.override(allow_write_nullable_strings=True),
        ):
            data.strings_to_categoricals()
            anndata.io.write_elem(file, "/", data)
            # Readers in R and older releases of anndata know no entry that stands for nothing.
            if data.raw is None:
                file.pop("raw", None)
            if isinstance(rows, FileRows):
                file.pop("X", None)
                begin_sparse(file, "X", data.n_vars, rows.narrowest_type)
        if rows:
            append_all(scratch, "X", (block for _, block in csr_blocks(rows)))


def save(content: object, path: Path) -> None:
    with atomic_output(path) as scratch, scratch.open("wb") as file:
        pickle.dump(content, file, pickle.HIGHEST_PROTOCOL)


def load(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


def write_case(counts: AnnData, folder: Path, name: str) -> None:
    """A large case is an .h5ad, so that it can stay on disk when it is used."""
    if counts.X.nnz > held.HELD_ENTRIES:
        write_anndata(counts, folder / f"{name}.h5ad")
    else:
        save(counts, folder / f"{name}.pickle")


def open_case(path: Path) -> AnnData:
    return anndata.read_h5ad(path, backed="r") if path.suffix == ".h5ad" else load(path)


def case_file(family: Path, name: str) -> Path:
    large = family / "counts" / f"{name}.h5ad"
    return large if large.exists() else large.with_suffix(".pickle")


def case_files(family: Path) -> list[Path]:
    """The smallest first."""
    return sorted(family.glob("counts/*"), key=lambda file: (file.stat().st_size, file.name))


def dump_result(result: Normalized, file: IO[bytes]) -> None:
    pickle.dump((result.counts.obs.index, result.counts.var.index), file)
    names = {id(part): name for name, part in _parts(result.counts).items()}

    class Referring(pickle.Pickler):
        def persistent_id(self, part: object) -> object:
            if isinstance(part, FileRows):
                return part.cells, part.genes
            if sparse.isspmatrix_csr(part):
                return _on_pattern_of(result.counts, part)
            return names.get(id(part))

    Referring(file, pickle.HIGHEST_PROTOCOL).dump(result)


def load_result(file: IO[bytes], given: Counts) -> Normalized:
    """`given` is the case that the method was run on."""
    parts = _parts(matching_counts(given, *pickle.load(file)))

    class Referring(pickle.Unpickler):
        def persistent_load(self, name: Any) -> object:
            if isinstance(name, str):
                return parts["counts"].matrix if name == "matrix" else parts[name]
            if isinstance(name, tuple):
                return given.source.take(*name)
            return parts["counts"].with_data(name)

    return Referring(file).load()


def matching_counts(counts: Counts, cells: pd.Index, genes: pd.Index) -> Counts:
    if cells.equals(counts.obs.index) and genes.equals(counts.var.index):
        return counts
    return counts.subset(counts.obs.index.get_indexer(cells), counts.var.index.get_indexer(genes))


def _parts(counts: Counts) -> dict[str, Any]:
    if not isinstance(counts.source, Stored):
        return {"counts": counts}
    return {"counts": counts, "source": counts.source}


def _on_pattern_of(counts: Counts, matrix: Any) -> Any:
    """The values alone, if the matrix has the counts' non-zeros."""
    if not isinstance(counts.source, Stored) or matrix.shape != counts.shape:
        return None
    if matrix is (own := counts.matrix):
        return "matrix"
    same = (matrix.indptr == own.indptr).all() and (matrix.indices == own.indices).all()
    return matrix.data if same else None
