"""Running work in a child process that may crash, hang or run out of memory."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

import psutil

from scnormbench.processes import die_with

POLL_SECONDS = 0.05
# Finding a process's descendants means reading the whole process table.
POLLS_PER_SEARCH = 10


@dataclass(frozen=True)
class Attempt:
    """`ending` is `answered`, `timed_out`, `killed` (as for memory) or `crashed`."""

    ending: str
    answer: Any
    cost: dict[str, float]


class Supervisor:
    """One child serves task after task, so imports are paid once. A lost child is replaced."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        self._work = work
        self._child: Any = None

    def attempt(self, task: Any, time_limit: float) -> Attempt:
        if self._child is None:
            self._start()
        process = psutil.Process(self._child.pid)
        started, cpu_before = time.monotonic(), _usage([process])[0]
        cpu, peak, ending, answer = cpu_before, 0.0, "", None
        self._pipe.send(task)
        family, polls = [process], 0
        while not ending:
            ready, polls = self._pipe.poll(POLL_SECONDS), polls + 1
            if polls % POLLS_PER_SEARCH == 0:
                family = [process, *_descendants(process.pid)]
            cpu_now, memory = _usage(family)
            cpu, peak = max(cpu, cpu_now), max(peak, memory)
            if ready:
                ending, answer = self._receive()
            elif time.monotonic() - started > time_limit:
                ending = "timed_out"
        if ending != "answered":
            self.close()
        cost = {"cpu_seconds": cpu - cpu_before, "wall_seconds": time.monotonic() - started}
        return Attempt(ending, answer, cost | {"peak_mb": peak})

    def close(self) -> None:
        if self._child is not None:
            os.close(self._lifeline)
            with suppress(OSError):
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.kill()
            self._child.join()
            self._child = None

    def _start(self) -> None:
        context = multiprocessing.get_context("fork")
        self._pipe, far_end = context.Pipe()
        watched, self._lifeline = os.pipe()
        self._child = context.Process(target=self._serve, args=(far_end, watched), daemon=True)
        self._child.start()
        far_end.close()
        os.close(watched)

    def _serve(self, pipe: Connection, watched: int) -> None:
        # A daemon is ended with its parent, but the work may need children of its own.
        multiprocessing.current_process().daemon = False
        self._pipe.close()
        os.close(self._lifeline)
        die_with(watched)
        # What a script prints belongs in the log.
        os.dup2(2, 1)
        with suppress(EOFError):
            while True:
                pipe.send(self._work(pipe.recv()))

    def _receive(self) -> tuple[str, Any]:
        try:
            return "answered", self._pipe.recv()
        except (EOFError, ConnectionResetError):
            self._child.join()
            status = self._child.exitcode
            return "killed" if status == -signal.SIGKILL else "crashed", status


def _descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def _usage(processes: list[psutil.Process]) -> tuple[float, float]:
    """CPU seconds so far and resident megabytes now, of those that still exist."""
    cpu = memory = 0.0
    for process in processes:
        with suppress(psutil.Error):
            cpu += sum(process.cpu_times()[:4])
            memory += process.memory_info().rss / 1e6
    return cpu, memory
