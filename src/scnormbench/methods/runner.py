"""The one way in which a method is run, for Python, the advice and the workflow.

`run_method` calls it in this process. A `Runner` calls that in a child process, which it stops at
the time limit, and so outlives a method that hangs, crashes or is killed for memory.
"""

import os
import signal
import time
import traceback
from collections.abc import Mapping
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import Any, Literal, Self

from anndata import AnnData

from scnormbench.errors import ExpectedError, InputError, MethodFailed, NotApplicable, is_disk_full
from scnormbench.matrix.counts import DEPTH_COLUMN, as_counts
from scnormbench.matrix.parts import is_on_disk
from scnormbench.methods.declaration import Declaration, PlannedMethod
from scnormbench.methods.loading import check_result, load_method
from scnormbench.methods.plain import Launcher, in_new_process, in_this_process, seed_scripts
from scnormbench.methods.result import Normalized
from scnormbench.methods.runs import Run
from scnormbench.methods.storage import dump_result, load_result, open_case
from scnormbench.methods.supervisor import Supervisor
from scnormbench.paths import atomic_output

MESSAGE_LENGTH = 400
OUT_OF_MEMORY = "killed, probably for lack of memory"


def run_method(
    declaration: Declaration,
    data: AnnData,
    parameters: Mapping[str, Any],
    launch: Launcher = in_new_process,
    scratch: Path | None = None,
) -> Normalized:
    """Whatever goes wrong in another's code is `MethodFailed`. A fault in ours is not hidden."""
    try:
        result = load_method(declaration, launch, scratch)(data, parameters)
    except (ExpectedError, MemoryError):
        raise
    except Exception as error:
        if declaration.is_native:
            raise
        raise MethodFailed(f"{type(error).__name__}: {error}") from error
    if not declaration.is_native:
        check_result(result, declaration, data.n_obs)
    return result


class Runner:
    """Use it in a `with` block. One child serves every call, so imports are paid once.

    A method that has run out of time is not started again: give the smallest matrices first.
    """

    def __init__(self, seed: int) -> None:
        self._seed, self._supervisor = seed, Supervisor(_in_child)
        self._too_slow: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._supervisor.close()

    def normalize(self, method: PlannedMethod, data: AnnData) -> Normalized:
        """Raises `MethodFailed` or `NotApplicable`."""
        run, result = self._attempt(method, data, None)
        run.require_result()
        return load_result(BytesIO(result), as_counts(data))

    def store(self, method: PlannedMethod, case: Path, result: Path) -> Run:
        """From one file to another, without passing either through this process."""
        return self._attempt(method, case.absolute(), result.absolute())[0]

    def _attempt(
        self, method: PlannedMethod, data: AnnData | Path, target: Path | None
    ) -> tuple[Run, bytes]:
        late = _ended("failed", f"ran past its time limit of {method.time_limit:g} s")
        if method.name in self._too_slow:
            return late, b""
        task = method, data, target, self._seed
        if isinstance(data, AnnData) and is_on_disk(data):
            # An open file cannot be sent, but a new child inherits it.
            with closing(Supervisor(lambda _: _in_child(task))) as heir:
                tried = heir.attempt(None, method.time_limit)
        else:
            tried = self._supervisor.attempt(task, method.time_limit)
        run, result = late, b""
        if isinstance(tried.answer, Exception):
            raise tried.answer
        if tried.ending == "answered":
            run, result = tried.answer
        elif tried.ending == "timed_out":
            self._too_slow.add(method.name)
        elif tried.ending == "killed":
            run = _ended("failed", OUT_OF_MEMORY)
        elif method.declaration.is_native:
            raise RuntimeError(f"{method.name} crashed: a fault in scnormbench, traced above")
        else:
            run = _ended("failed", f"the script ended its process with status {tried.answer}")
        return run.model_copy(update=tried.cost), result


def _in_child(
    task: tuple[PlannedMethod, AnnData | Path, Path | None, int],
) -> tuple[Run, bytes] | Exception:
    """An exception that is returned stops the run: a wrong setting, or a full disk."""
    method, data, target, seed = task
    seed_scripts(seed)
    try:
        result, seconds = _timed(
            method, open_case(data) if isinstance(data, Path) else data, target
        )
    except MemoryError:
        # End as the system would have ended it, so that both are retried alike.
        os.kill(os.getpid(), signal.SIGKILL)
        raise
    except NotApplicable as reason:
        return _ended("not_applicable", str(reason)), b""
    except (ExpectedError, OSError) as error:
        if is_disk_full(str(error)):
            return InputError(str(error))
        if isinstance(error, InputError) and method.declaration.is_native:
            return InputError(f"{method.name}: {error}")
        if isinstance(error, OSError):
            raise
        traceback.print_exc()
        return _ended("failed", str(error)), b""
    if target is None:
        dump_result(result, memory := BytesIO())
        return Run(method_seconds=seconds), memory.getvalue()
    try:
        with atomic_output(target) as scratch, scratch.open("wb") as file:
            dump_result(result, file)
    except InputError as error:
        return error
    return Run(method_seconds=seconds), b""


def _timed(method: PlannedMethod, data: AnnData, target: Path | None) -> tuple[Normalized, float]:
    declaration, parameters = method.declaration, dict(method.parameters)
    if missing := set(method.columns) - set(data.obs):
        raise NotApplicable(f"simulated cells have no column {min(missing)!r}, which it is given")
    parameters |= {"depth": DEPTH_COLUMN} if DEPTH_COLUMN in data.obs else {}
    started = time.process_time() + sum(os.times()[2:4])
    result = run_method(declaration, data, parameters, in_this_process, target and target.parent)
    seconds = time.process_time() + sum(os.times()[2:4]) - started
    if declaration.is_native:
        try:
            check_result(result, declaration, data.n_obs)
        except MethodFailed as error:
            raise RuntimeError(str(error)) from error
    return result, result.notes.get("cpu_seconds", seconds)


def _ended(status: Literal["failed", "not_applicable"], message: str) -> Run:
    return Run(status=status, message=" ".join(message.split())[:MESSAGE_LENGTH])
