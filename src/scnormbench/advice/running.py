"""How the advice calls methods, and shares its work among cores."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Generic, Self, TypeVar

from anndata import AnnData

from scnormbench.errors import ExpectedError
from scnormbench.methods.declaration import PlannedMethod
from scnormbench.methods.result import Normalized
from scnormbench.methods.runner import Runner
from scnormbench.methods.supervisor import Supervisor

# From a method's name and counts. It raises `MethodFailed` or `NotApplicable`.
Normalize = Callable[[str, AnnData], Normalized]
Task = TypeVar("Task")
Done = TypeVar("Done")


@contextmanager
def supervised(methods: Iterable[PlannedMethod], seed: int) -> Iterator[Normalize]:
    """Runs each method in a child process, within its time limit. Each worker has its own child."""
    by_name, runners = {method.name: method for method in methods}, dict[int, Runner]()
    with ExitStack() as stack:

        def normalize(name: str, data: AnnData) -> Normalized:
            if os.getpid() not in runners:
                runners[os.getpid()] = stack.enter_context(Runner(seed))
            return runners[os.getpid()].normalize(by_name[name], data)

        yield normalize


class Workers(Generic[Task, Done]):
    """Forks of this process, made at their first task. With one core, the work is done here."""

    def __init__(self, work: Callable[[Task], Done], cores: int) -> None:
        self._work = work
        self._forks = [_Fork(partial(_or_error, work)) for _ in range(cores if cores > 1 else 0)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for fork in self._forks:
            fork.close()

    def map(self, tasks: Sequence[Task], first: int = 0) -> Iterator[Done]:
        """In order. The forks take turns from number `first`, so each can keep what it has made."""
        if not self._forks:
            return map(self._work, tasks)
        forks = [self._forks[(first + n) % len(self._forks)] for n in range(len(tasks))]
        for fork, task in zip(forks, tasks, strict=True):
            fork.send(task)
        return (fork.result() for fork in forks)


class _Fork(Supervisor):
    def send(self, task: object) -> None:
        if self._child is None:
            self._start()
        self._pipe.send(task)

    def result(self) -> Any:
        ending, answer = self._receive()
        if ending == "killed":
            raise ExpectedError("a worker was killed, probably for memory; give fewer --cores")
        if ending == "crashed":
            raise RuntimeError("a worker of the advice crashed: see the trace above")
        if isinstance(answer, Exception):
            raise answer
        return answer


def _or_error(work: Callable[[Task], Done], task: Task) -> Done | Exception:
    try:
        return work(task)
    except (ExpectedError, OSError) as error:
        return error
