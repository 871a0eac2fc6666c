"""What a topic of speed.py is written with, and how one side of a race is measured."""

import os
import resource
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

HERE = Path(__file__).resolve().parent
WORK_VARIABLE, DATA_VARIABLE = "SPEED_WORK", "SPEED_DATA"
MOST_RUNS, ENOUGH_SECONDS = 25, 3
WARM_UP_CELLS, WARM_UP_GENES = 600, 1000

Work = Callable[[], Any]


class Skipped(Exception):
    """A side cannot run on this machine, for the reason given."""


@dataclass(frozen=True)
class Input:
    """A file that `write(path)` makes once, and that is kept for later races."""

    name: str
    write: Callable[[Path], None]
    suffix: str = ".h5ad"

    def path(self) -> Path:
        path = work_folder() / f"{self.name}{self.suffix}"
        if not path.exists():
            self.write(unfinished := path.with_name(f"unfinished_{path.name}"))
            unfinished.rename(path)
        return path


@dataclass(frozen=True)
class Side:
    """`prepare(given)` does what is not timed, and returns the work. It must pickle.

    It is given an AnnData, and is first tried on a corner of that so as to compile. With `by_path`
    it is given the input's path instead, and the first of several runs does not count.
    `compared` turns the work's result into the array that both sides should agree on.
    `package` is the distribution that it needs, and `label` its name in the table.
    """

    input: Input
    prepare: Callable[[Any], Work]
    label: str = ""
    package: str = ""
    compared: Callable[[Any], np.ndarray] | None = None
    by_path: bool = False
    threads: int = 1


@dataclass(frozen=True)
class Race:
    """`target` is the least ratio of the peer's time to ours. A peer may be ourselves."""

    name: str
    ours: Side
    peer: Side | None = None
    target: float | None = None
    by_wall_clock: bool = False


class SelfTimed(NamedTuple):
    """What a work returns if it has timed itself, as a program in another language must."""

    seconds: float
    result: Any = None
    version: str = ""


class Measured(NamedTuple):
    seconds: float
    peak_mb: int
    version: str = ""
    output: np.ndarray | None = None
    note: str = ""


def work_folder() -> Path:
    return Path(os.environ[WORK_VARIABLE])


def command(*words: object, **options: Any) -> None:
    """Run a program. Its time and memory count as the work's, with those of its children."""
    subprocess.run(list(map(str, words)), check=True, stdout=subprocess.DEVNULL, **options)


def measure(side: Side, *, by_wall_clock: bool = False) -> Measured:
    try:
        installed = version(side.package) if side.package else ""
    except PackageNotFoundError:
        raise Skipped(f"{side.package} is not installed") from None
    path = _in_new_process(side.input.path)
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")})
    os.environ["NUMBA_NUM_THREADS"] = str(side.threads)
    found = _in_new_process(_measure_here, side, path, by_wall_clock)
    return found._replace(version=found.version or installed)


def _in_new_process(function: Callable, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        try:
            return process.submit(function, *arguments).result()
        except BrokenProcessPool:
            raise Skipped("its process was killed, probably for lack of memory") from None


def _measure_here(side: Side, path: Path, by_wall_clock: bool) -> Measured:
    from scnormbench.errors import MethodFailed, NotApplicable

    given: Any = path
    if not side.by_path:
        from anndata import read_h5ad

        given = read_h5ad(path)
        corner = given[:: max(1, given.n_obs // WARM_UP_CELLS)].copy()
        genes = np.sort(np.argsort(-corner.X.getnnz(axis=0))[:WARM_UP_GENES])
        try:
            side.prepare(corner[:, genes].copy())()
        except (MethodFailed, NotApplicable):
            print(f"no warm-up: {side.prepare} cannot serve a corner of {path.name}")
    work, clock = side.prepare(given), time.perf_counter if by_wall_clock else cpu_seconds
    seconds: list[float] = []
    while len(seconds) < MOST_RUNS and sum(seconds) < ENOUGH_SECONDS:
        result, started = None, clock()
        try:
            result = work()
        except (MethodFailed, NotApplicable) as reason:
            return Measured(clock() - started, _peak_mb(), note=f"refused: {reason}")
        timed = result if isinstance(result, SelfTimed) else SelfTimed(clock() - started, result)
        seconds.append(timed.seconds)
        result, installed = timed.result, timed.version
        del timed
    counted = seconds[1:] if side.by_path and len(seconds) > 1 else seconds
    peak_mb, output = _peak_mb(), side.compared(result) if side.compared else None
    return Measured(float(np.median(counted)), peak_mb, installed, output)


def cpu_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _peak_mb() -> int:
    """Of the largest process, with its libraries and its input."""
    users = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return max(resource.getrusage(user).ru_maxrss for user in users) * 1024 // 10**6
