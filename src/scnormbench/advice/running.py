"""Calling the run's methods, as they are configured, outside the workflow's jobs."""

import logging
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn

from anndata import AnnData

from scnormbench.errors import ExpectedError, InputError, MethodFailed, NotApplicable
from scnormbench.matrix.counts import DEPTH_COLUMN
from scnormbench.methods.declaration import Declaration
from scnormbench.methods.loading import check_result, load_method
from scnormbench.methods.plain import seed_scripts
from scnormbench.methods.result import Normalized

Runner = Callable[[str, AnnData], Normalized]


def runner(
    methods: Mapping[str, tuple[Declaration, Mapping[str, Any], float]], seed: int
) -> Runner:
    """`methods` gives each name's declaration, parameters and time limit in seconds."""
    # Every call is at full size, so a method that ran out of time would only do so again.
    too_slow: set[str] = set()

    def run(name: str, counts: AnnData) -> Normalized:
        declaration, parameters, time_limit = methods[name]
        message = f"{name} ran past its time limit of {time_limit:g} s at full size"
        if name not in too_slow:
            seed_scripts(seed)
            try:
                with _deadline(time_limit):
                    return _normalize(declaration, parameters, counts)
            except _OutOfTime:
                too_slow.add(name)
                logging.getLogger("scnormbench").warning("%s", message)
        raise MethodFailed(message)

    return run


def _normalize(
    declaration: Declaration, parameters: Mapping[str, Any], counts: AnnData
) -> Normalized:
    depth = {"depth": DEPTH_COLUMN} if DEPTH_COLUMN in counts.obs else {}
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


class _OutOfTime(BaseException):
    """Not an `Exception`, which a method might catch."""


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """Interrupts Python, or the wait for a script. A call into compiled code ends first."""

    def expire(*_: object) -> NoReturn:
        raise _OutOfTime

    handler = signal.signal(signal.SIGALRM, expire)
    # The timer refuses anything near infinity.
    timer = signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e8))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
