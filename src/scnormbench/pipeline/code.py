"""Finding the source files that a job depends on, so that editing one reruns it."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from scnormbench.paths import PACKAGE


def code_of(scripts: Iterable[Path]) -> list[str]:
    """The scripts, all they import from this package or from beside them, and its data files."""
    found: set[Path] = set()
    waiting = list(scripts)
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _direct_needs(file)
    return sorted(map(str, found))


def digest_of(files: Iterable[str]) -> str:
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()


@cache
def _direct_needs(file: Path) -> tuple[Path, ...]:
    if file.suffix != ".py":
        return ()
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        # Running the script reports this, as the failure of one method.
        return ()
    needs = []
    for module in imported_modules(tree):
        top, *rest = module.split(".")
        base = PACKAGE.joinpath(*rest) if top == PACKAGE.name else file.parent.joinpath(top, *rest)
        needs += [base.parent / f"{base.name}.py", base / "__init__.py"]
    if PACKAGE in file.parent.parents:
        needs += [data for data in file.parent.iterdir() if data.suffix != ".py"]
    return tuple(need for need in needs if need.is_file() and not need.name.startswith("."))


def imported_modules(node: ast.AST) -> Iterator[str]:
    """All that may be a module among the names imported at run time, in functions too."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from imported_modules(child)
