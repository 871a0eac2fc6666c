"""Where the workflow's files are, and how results are put on disk."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scnormbench.errors import InputError

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the workflow inside the package; a checkout has it at the top.
ROOT = PACKAGE / "_workflow" if (PACKAGE / "_workflow").is_dir() else PACKAGE.parents[1]


def refuse_overwrite(output: Path, *inputs: Path | None) -> None:
    for source in inputs:
        if source and source.exists() and output.exists() and output.samefile(source):
            raise InputError(f"{output} is an input; choose another place for the output")


@contextmanager
def atomic_output(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` only once the block has finished."""
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
