"""Processes that import the library once, and then run the jobs of a local run.

One process takes each job from `start.py` and hands it to an idle fork of itself, or to a new one.
"""

import atexit
import gc
import logging
import marshal
import os
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import wait
from pathlib import Path
from tempfile import mkdtemp
from typing import NoReturn
from weakref import WeakKeyDictionary

import psutil

from scnormbench.models import Model
from scnormbench.pipeline.start import ENVIRONMENT, LONGEST_REQUEST, SOCKET_VARIABLE

# A method's memory is measured, in a fork of its job. So these jobs have workers of their own,
# which hold nothing from other work.
MEASURES_MEMORY = "normalize.py"
# A worker that holds more than this after a job is not kept.
MOST_IDLE_BYTES = 800_000_000
SUCCEEDED, FAILED, STAYS = b"\0", b"\1", b"+"


def start_workers(modules: Iterable[str]) -> None:
    """Jobs find them through the environment. They end with this process."""
    # Without them, as where the folder's path is too long for a socket, jobs start afresh.
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        # Only this user can reach a socket in such a folder.
        listener.bind(address := str(Path(mkdtemp(prefix="scnormbench-"), "jobs")))
        listener.listen(socket.SOMAXCONN)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno()), *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=os.environ | ENVIRONMENT | {"NUMBA_NUM_THREADS": "1"},
            start_new_session=True,
        )
        os.environ[SOCKET_VARIABLE] = address
        atexit.register(process.communicate)


class _Pool:
    """A worker is known by the socket to it, and a job by the socket to its `start.py`."""

    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._pids: dict[socket.socket, int] = {}
        self._jobs: dict[socket.socket, socket.socket] = {}
        self._is_clean: WeakKeyDictionary[socket.socket, bool] = WeakKeyDictionary()

    def serve(self) -> None:
        """Until standard input closes, and so the run has ended."""
        while 0 not in (ready := wait([0, self._listener, *self._pids, *self._jobs.values()])):
            for worker in list(self._pids):
                answer = worker.recv(2) if worker in ready else b""
                # A job that is killed takes its worker with it, and the other way round.
                if worker in ready or self._jobs.get(worker) in ready:
                    self._finish(worker, answer)
            if self._listener in ready:
                self._begin(self._listener.accept()[0])
        for worker in list(self._pids):
            self._finish(worker, b"")

    def _begin(self, job: socket.socket) -> None:
        request, files, *_ = socket.recv_fds(job, LONGEST_REQUEST, 3)
        if not request:
            return job.close()
        is_clean = marshal.loads(request)[2][0].endswith(MEASURES_MEMORY)
        idle = [w for w in self._pids if w not in self._jobs and self._is_clean[w] == is_clean]
        worker = idle[0] if idle else self._fork(job, files)
        self._jobs[worker], self._is_clean[worker] = job, is_clean
        socket.send_fds(worker, [request], files)
        for file in files:
            os.close(file)

    def _fork(self, job: socket.socket, files: list[int]) -> socket.socket:
        worker, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        if not (pid := os.fork()):
            for other in (self._listener, worker, job, *self._pids, *self._jobs.values()):
                other.close()
            for file in files:
                os.close(file)
            _work(far_end)
        os.setpgid(pid, pid)
        far_end.close()
        self._pids[worker] = pid
        return worker

    def _finish(self, worker: socket.socket, answer: bytes) -> None:
        if not answer.endswith(STAYS):
            os.killpg(pid := self._pids.pop(worker), signal.SIGKILL)
            os.waitpid(pid, 0)
            worker.close()
        if job := self._jobs.pop(worker, None):
            with job, suppress(OSError):
                job.send(answer[:1])


def _work(pool: socket.socket) -> NoReturn:
    while (message := socket.recv_fds(pool, LONGEST_REQUEST, 3))[0]:
        folder, environment, sys.argv = marshal.loads(message[0])
        _use_files(message[1])
        os.chdir(folder)
        os.environ.update(environment)
        status = _run(sys.argv[0])
        logging.getLogger("scnormbench").handlers.clear()
        _use_files([os.open(os.devnull, os.O_RDWR) for _ in range(3)])
        is_small = psutil.Process().memory_info().rss < MOST_IDLE_BYTES
        pool.send(status + STAYS * (status == SUCCEEDED and is_small))
    os._exit(0)


def _use_files(standard: list[int]) -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    for number, file in enumerate(standard):
        os.dup2(file, number)
        os.close(file)


def _run(script: str) -> bytes:
    try:
        runpy.run_path(script, run_name="__main__")
    except BaseException as error:
        with suppress(OSError):
            said = error.code if isinstance(error, SystemExit) else traceback.format_exc()
            print(said, file=sys.stderr)
        return FAILED
    return SUCCEEDED


def _load_common_kernels() -> None:
    """Or each of the many forks that run a method would."""
    import numpy as np
    from anndata import AnnData
    from scipy import sparse

    from scnormbench.matrix.counts import as_counts

    counts = as_counts(AnnData(sparse.csr_matrix(np.ones((4, 40), np.int32))))
    logs = counts.subset(genes=np.arange(20)).scaled(counts.depth, log=True)
    logs.moments(logs.times(np.ones((20, 1))))


def _warm_up(modules: list[str]) -> None:
    gc.disable()
    for module in modules:
        # The job that needs it will say what is wrong.
        with suppress(Exception):
            import_module(module)
    models = [Model]
    for model in models:
        model.model_rebuild()
        models += model.__subclasses__()
    _load_common_kernels()
    # A collection would touch, and so copy, every page that the forks share.
    gc.freeze()
    gc.enable()


if __name__ == "__main__":
    listening = socket.socket(fileno=int(sys.argv[1]))
    _warm_up(sys.argv[2:])
    _Pool(listening).serve()
    shutil.rmtree(Path(listening.getsockname()).parent)
    os._exit(0)
