"""Calling the run's methods, with their configured parameters, outside the workflow's jobs."""

from collections.abc import Callable, Mapping
from typing import Any

from anndata import AnnData

from scnormbench.datasets.prepare import DEPTH_COLUMN
from scnormbench.errors import InputError, NotApplicable
from scnormbench.methods.declaration import Declaration
from scnormbench.methods.loading import check_result, load_method
from scnormbench.methods.result import Normalized

Runner = Callable[[str, AnnData], Normalized]


def runner(methods: Mapping[str, tuple[Declaration, Mapping[str, Any]]]) -> Runner:
    def run(name: str, counts: AnnData) -> Normalized:
        declaration, parameters = methods[name]
        depth = {"depth": DEPTH_COLUMN} if DEPTH_COLUMN in counts.obs else {}
        try:
            result = load_method(declaration)(counts, {**parameters, **depth})
        except InputError as error:
            raise NotApplicable(str(error)) from error
        if not declaration.is_native:
            check_result(result, declaration, counts.n_obs)
        return result

    return run
