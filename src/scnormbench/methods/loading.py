"""One way to call any method's script, and the checks that every result must pass."""

import runpy
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from anndata import AnnData
from scipy import sparse

from scnormbench.errors import MethodFailed
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.values import Stored
from scnormbench.methods.apply import apply_method
from scnormbench.methods.declaration import Declaration
from scnormbench.methods.plain import Launcher, in_new_process, run_plain
from scnormbench.methods.result import Normalized

LoadedMethod = Callable[[AnnData, Mapping[str, Any]], Normalized]


def load_method(
    declaration: Declaration, launch: Launcher = in_new_process, scratch: Path | None = None
) -> LoadedMethod:
    if declaration.uses_library:
        function = runpy.run_path(str(declaration.script))["normalize"]
        return partial(apply_method, declaration, function)

    def through_files(counts: Counts, **parameters: Any) -> Normalized:
        return run_plain(declaration, counts, parameters, launch, scratch)

    # A plain script gets the names of its cell columns, and reads them from its input itself.
    as_parameters = replace(declaration, columns=[], parameters={})
    return lambda data, given: apply_method(
        as_parameters, through_files, data, declaration.parameters | dict(given)
    )


def check_result(result: Normalized, declaration: Declaration, n_cells: int) -> None:
    if result.values.shape != result.counts.shape:
        raise MethodFailed(
            f"the values are {result.values.shape}, the counts {result.counts.shape}"
        )
    if result.values.shape[0] < n_cells and not declaration.drops_cells:
        raise MethodFailed(f"the output has {result.values.shape[0]} of the {n_cells} cells")
    values = result.values
    if isinstance(values, Stored) and sparse.issparse(values.matrix):
        finite = np.isfinite(values.matrix.data).all()
    else:
        finite = np.isfinite(values.for_products().times(np.ones((values.shape[1], 1)))).all()
    if not finite or (result.covariates is not None and not np.isfinite(result.covariates).all()):
        raise MethodFailed("the output has NaN or infinite values")
