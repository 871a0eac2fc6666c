"""Choosing the subcommand, and turning expected errors into one line."""

import argparse
import logging
import sys
from collections.abc import Sequence
from importlib import import_module

from scnormbench import __version__
from scnormbench.errors import ExpectedError

COMMANDS = {
    "run": "run",
    "normalize": "normalize",
    "screen": "screen",
    "network": "network",
    "fetch": "fetch",
    "list": "listing",
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="scnormbench",
        description="Puts single-cell RNA-seq normalizations through every paper's tests.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module_name in COMMANDS.items():
        module = import_module(f"scnormbench.cli.{module_name}")
        command = commands.add_parser(name, help=module.HELP, description=module.HELP)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    words = list(sys.argv[1:] if argv is None else argv)
    end = words.index("--") if words[:1] == ["run"] and "--" in words else len(words)
    arguments = parser.parse_args(words[:end], argparse.Namespace(for_snakemake=words[end + 1 :]))
    logging.basicConfig(format="note: %(message)s")
    try:
        return arguments.run(arguments)
    except (ExpectedError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
