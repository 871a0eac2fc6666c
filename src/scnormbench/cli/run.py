"""`scnormbench run`."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from scnormbench.cli.options import READING, add_reading_options
from scnormbench.errors import InputError
from scnormbench.paths import ROOT

HELP = "run the benchmark, on the configured data or on your own matrix"
CONFIG_KEYS = (
    *("path", "datasets", "methods", "suites", "tests", "data_dir", "stand_ins", "seed", "cores"),
    *("out", "group", "sample", "batch", "contrast", *READING),
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="your own raw counts")
    parser.add_argument(
        "--config", metavar="FILE", help="a file, or a shipped config such as offline"
    )
    for name in ("datasets", "methods", "suites", "tests"):
        parser.add_argument(f"--{name}", metavar="A,B", help=f"see: scnormbench list {name}")
    parser.add_argument("--data-dir", metavar="DIR", help="read DIR/NAME instead of fetching NAME")
    parser.add_argument(
        "--stand-ins",
        action="store_true",
        default=None,
        help="replace data that would need the network by labelled stand-ins",
    )
    parser.add_argument("--seed", type=int)
    parser.add_argument("--cores", type=int, help="default: all")
    parser.add_argument("--out", metavar="DIR", help="default: results")
    parser.add_argument("--profile", help="slurm, cluster-generic, or a Snakemake profile's folder")
    parser.add_argument("--dry-run", action="store_true", help="only list the jobs")
    parser.add_argument("--verbose", action="store_true", help="show all of Snakemake's output")
    add_reading_options(parser)
    parser.add_argument("--group", metavar="COL", help="the cell column with the groups to compare")
    parser.add_argument("--contrast", metavar="CASE,REFERENCE", help="two values of that column")
    parser.add_argument("--sample", metavar="COL", help="the cell column with donors or animals")
    parser.add_argument("--batch", metavar="COL", help="the cell column with batches")


def run(arguments: Namespace) -> int:
    from scnormbench.cli.engine import run_snakemake
    from scnormbench.pipeline.launch import INCOMPLETE, print_summary, safe_plan

    if arguments.path and arguments.datasets:
        raise InputError("give either PATH or --datasets; a config can define more data sets")
    plan = safe_plan(_config(arguments))
    options = ["--cores", str(plan.config.get("cores", os.cpu_count()))]
    if arguments.profile:
        shipped = ROOT / "workflow" / "profiles" / arguments.profile
        options += [
            "--profile",
            str(shipped if shipped.is_dir() else Path(arguments.profile).absolute()),
        ]
    options += ["--dry-run"] * arguments.dry_run
    status = run_snakemake(plan, options, verbose=arguments.verbose or arguments.dry_run)
    if status in (0, INCOMPLETE) and not arguments.dry_run:
        print_summary(plan.out)
    return status


def _config(arguments: Namespace) -> dict[str, Any]:
    from scnormbench.pipeline.config import merge, read_yaml, shipped

    config: dict[str, Any] = {}
    if arguments.config:
        places = [
            ROOT / "config" / folder / f"{arguments.config}.yaml" for folder in (".", "papers")
        ]
        found = next((place for place in places if place.is_file()), Path(arguments.config))
        config = read_yaml(found)
    flags = {key: getattr(arguments, key) for key in CONFIG_KEYS}
    config = merge(config, {key: value for key, value in flags.items() if value is not None})
    return merge(
        merge(shipped("config"), shipped("own_data") if config.get("path") else {}), config
    )
