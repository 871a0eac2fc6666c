"""The command line of a method's script: `SCRIPT IN OUT [NAME=VALUE ...]`."""

import json
import sys
from pathlib import Path
from typing import Any

from scnormbench.errors import ExpectedError, InputError
from scnormbench.methods.apply import MethodFunction, apply_method
from scnormbench.methods.declaration import Declaration, read_declaration
from scnormbench.methods.storage import write_anndata, write_compact
from scnormbench.paths import refuse_overwrite
from scnormbench.reading.api import read_counts


def run_script(script: str, function: MethodFunction) -> None:
    """One file gives true values in `X`. A folder of files gives compact results."""
    declaration = read_declaration(Path(script))
    if len(sys.argv) < 3:
        sys.exit(f"usage: {Path(script).name} IN.h5ad OUT.h5ad [NAME=VALUE ...]")
    source, target = Path(sys.argv[1]), Path(sys.argv[2])
    try:
        parameters = parse_assignments(sys.argv[3:])
        refuse_overwrite(target, source)
        if source.is_dir():
            _run_folder(declaration, function, source, target, parameters)
        else:
            data = read_counts(source)
            write_anndata(
                apply_method(declaration, function, data, parameters).to_anndata(), target
            )
    except ExpectedError as error:
        sys.exit(f"error: {error}")


def _run_folder(
    declaration: Declaration,
    function: MethodFunction,
    source: Path,
    target: Path,
    parameters: dict[str, Any],
) -> None:
    cases = sorted(source.glob("*.h5ad"))
    if not cases:
        raise InputError(f"{source} holds no .h5ad file")
    problems = []
    for case in cases:
        try:
            # A compact result of counts on disk would be incomplete without their file.
            data = read_counts(case, in_memory=True)
            result = apply_method(declaration, function, data, parameters)
            write_compact(result, target / case.name)
        except ExpectedError as error:
            problems.append(f"{case.name}: {error}")
    if problems:
        raise InputError("; ".join(problems))


def parse_assignments(arguments: list[str]) -> dict[str, Any]:
    """`NAME=VALUE` pairs, each value read as JSON or else as text."""
    parameters = {}
    for argument in arguments:
        name, equals, text = argument.partition("=")
        if not equals:
            raise InputError(f"a parameter is written NAME=VALUE, not {argument!r}")
        try:
            parameters[name] = json.loads({"True": "true", "False": "false"}.get(text, text))
        except json.JSONDecodeError:
            parameters[name] = text
    return parameters
