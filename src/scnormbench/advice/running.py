"""Calling the run's methods, with their configured parameters, outside the workflow's jobs."""

from collections.abc import Callable, Mapping
from typing import Any

from anndata import AnnData

from scnormbench.datasets.prepare import DEPTH_COLUMN
from scnormbench.errors import ExpectedError, InputError, MethodFailed, NotApplicable
from scnormbench.methods.declaration import Declaration
from scnormbench.methods.loading import check_result, load_method
from scnormbench.methods.plain import seed_scripts
from scnormbench.methods.result import Normalized

Runner = Callable[[str, AnnData], Normalized]


def runner(methods: Mapping[str, tuple[Declaration, Mapping[str, Any]]], seed: int) -> Runner:
    def run(name: str, counts: AnnData) -> Normalized:
        declaration, parameters = methods[name]
        depth = {"depth": DEPTH_COLUMN} if DEPTH_COLUMN in counts.obs else {}
        seed_scripts(seed)
        try:
            result = load_method(declaration)(counts, {**parameters, **depth})
        except InputError as error:
            raise NotApplicable(str(error)) from error
        except Exception as error:
            if declaration.is_native or isinstance(error, ExpectedError):
                raise
            raise MethodFailed(f"{type(error).__name__}: {error}") from error
        if not declaration.is_native:
            check_result(result, declaration, counts.n_obs)
        return result

    return run
