"""AnnData on disk, as .h5ad, .zarr or the RNA part of .h5mu. Only the matrix used is loaded."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

from scnormbench.errors import InputError
from scnormbench.matrix.validation import check_counts
from scnormbench.reading.layers import choose_layer
from scnormbench.reading.orientation import is_transposed
from scnormbench.reading.parsed import Options, Parsed, named
from scnormbench.reading.pieces import from_dense
from scnormbench.reading.streams import reading


def read_zarr(path: Path, options: Options) -> Parsed:
    import zarr

    from scnormbench.reading.hdf5 import check_declared_size

    with reading(path):
        store = zarr.open_group(str(path), mode="r")
        if "obs" not in store or "var" not in store:
            raise InputError(f"{path} is a Zarr store, but not of an AnnData")
        for _, item in store.members(max_depth=None):
            check_declared_size(path, item)
        return read_annotated(path, store, options)


def read_annotated(path: Path, store: Any, options: Options) -> Parsed:
    if "mod" in store:
        modality = next((key for key in store["mod"] if key.lower() in ("rna", "gex")), None)
        if modality is None:
            raise InputError(f"{path} has no modality named rna")
        store = store["mod"][modality]
    with warnings.catch_warnings():
        # They concern old formats and repeated names, both of which are dealt with.
        warnings.simplefilter("ignore")
        is_current = "encoding-type" in store.attrs or path.is_dir()
        parts = _parts(store) if is_current else _parts_of_old_file(path)
        obs, obsm, uns, matrices = parts
        layers: dict[str, Callable[[], Parsed]] = {
            name: partial(_layer, name, matrix, obs, var)
            for name, (matrix, var) in matrices.items()
        }
        wanted = {"raw": "raw.X"}.get(options.layer or "") if options.layer not in layers else None
        parsed = choose_layer(path, layers, wanted or options.layer, "X")
    parsed.obsm, parsed.uns, parsed.is_curated = obsm, uns, True
    if options.orientation is None and is_transposed(parsed.obs.index, parsed.var.index):
        parsed.notes.append("the labels show that obs holds the genes, and var the cells")
        return parsed.transposed()
    return parsed.transposed() if options.orientation == "genes_by_cells" else parsed


def _parts(store: Any) -> tuple[pd.DataFrame, dict, dict, dict[str, tuple[Any, pd.DataFrame]]]:
    read = anndata.io.read_elem
    var = read(store["var"])
    matrices = {"X": (store["X"], var)} if "X" in store else {}
    if "raw" in store and hasattr(store["raw"], "keys") and "X" in store["raw"]:
        matrices["raw.X"] = store["raw"]["X"], read(store["raw"]["var"])
    if "layers" in store:
        matrices |= {name: (store["layers"][name], var) for name in store["layers"]}
    obsm, uns = (dict(read(store[key])) if key in store else {} for key in ("obsm", "uns"))
    return read(store["obs"]), obsm, uns, matrices


def _parts_of_old_file(path: Path) -> tuple[pd.DataFrame, dict, dict, dict[str, Any]]:
    data = anndata.read_h5ad(path)
    matrices = {"X": (data.X, data.var)}
    if data.raw is not None:
        matrices["raw.X"] = data.raw.X, data.raw.var
    matrices |= {name: (layer, data.var) for name, layer in data.layers.items() if name}
    return data.obs, dict(data.obsm), dict(data.uns), matrices


def _layer(name: str, stored: Any, obs: pd.DataFrame, var: pd.DataFrame) -> Parsed:
    if hasattr(stored, "keys") and not sparse.issparse(stored):
        stored = anndata.io.read_elem(stored)
    if sparse.issparse(stored):
        stored.check_format()
        matrix = sparse.csr_matrix(stored)
    else:
        # Scaled values are dense and show in the first cells, which spares loading the rest.
        head = np.asarray(stored[:20])
        if (head < 0).any():
            check_counts(from_dense(head), name)
        matrix = from_dense(stored)
    if matrix.shape != (len(obs), len(var)):
        raise InputError(f"{name} is damaged: its shape does not fit the cells and genes")
    obs, var = (table.set_axis(named(table.index).index) for table in (obs, var))
    return Parsed(matrix, obs, var)
