"""`scnormbench run`."""

import logging
import os
import re
import shutil
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from scnormbench.cli.options import READING, add_reading_options
from scnormbench.errors import InputError
from scnormbench.paths import ROOT

if TYPE_CHECKING:
    from scnormbench.pipeline.plan import Plan

log = logging.getLogger("scnormbench")

HELP = "run the benchmark, on the configured data or on your own matrix"
CONFIG_KEYS = (
    *("path", "datasets", "methods", "suites", "tests", "data_dir", "stand_ins", "seed", "cores"),
    *("out", "group", "sample", "batch", "contrast", "max_cells", *READING),
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Anything after -- goes to Snakemake."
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
    parser.add_argument(
        "--resources", metavar="mem_mb=N", help="memory for all jobs at once; default: all"
    )
    parser.add_argument("--sdm", choices=["conda"], help="run each job in its conda environment")
    parser.add_argument(
        "--dry-run", action="store_true", help="count the jobs; --verbose lists them"
    )
    parser.add_argument("--verbose", action="store_true", help="show all of Snakemake's output")
    add_reading_options(parser)
    parser.add_argument("--max-cells", type=int, metavar="N", help="use only N random cells")
    parser.add_argument("--group", metavar="COL", help="the cell column with the groups to compare")
    parser.add_argument("--contrast", metavar="CASE,REFERENCE", help="two values of that column")
    parser.add_argument("--sample", metavar="COL", help="the cell column with donors or animals")
    parser.add_argument("--batch", metavar="COL", help="the cell column with batches")


def run(arguments: Namespace) -> int:
    from scnormbench.cli.engine import run_snakemake
    from scnormbench.pipeline.launch import INCOMPLETE, print_summary, safe_plan

    config = _config(arguments)
    if config.get("path") and arguments.datasets:
        raise InputError("give either a path or --datasets; a config can define more data sets")
    plan = safe_plan(config)
    if config.get("group") and not plan.gives_advice:
        log.warning("without the suite own_de, this run gives no advice and writes no de.tsv")
    if not arguments.profile:
        _require_memory(plan)
    options = _snakemake_options(arguments, plan.config.get("cores"))
    status = run_snakemake(plan, options, verbose=arguments.verbose or arguments.dry_run)
    if status in (0, INCOMPLETE) and not arguments.dry_run:
        print_summary(plan.out)
    return status


def _require_memory(plan: "Plan") -> None:
    """The reading job would refuse too, but only after a pass over the file at each attempt."""
    from scnormbench.pipeline.resources import read_from_disk

    for dataset in plan.datasets.values():
        if "subset" not in dataset.entry and (size := read_from_disk(dataset.entry)):
            size.require_memory()


def _snakemake_options(arguments: Namespace, cores: int | None) -> list[str]:
    options = []
    if arguments.profile:
        options += ["--profile", str(_profile(arguments.profile))]
    # A cluster's nodes are not like this machine, so its profile says how many cores to ask for.
    if cores or not arguments.profile:
        options += ["--cores", str(cores or os.cpu_count())]
    if arguments.resources:
        if not re.fullmatch(r"mem_mb=[1-9][0-9]*", arguments.resources):
            raise InputError(
                f"--resources takes megabytes, as in mem_mb=8000, not {arguments.resources}"
            )
        options += ["--resources", arguments.resources]
    elif not arguments.profile:
        options += ["--resources", f"mem_mb={psutil.virtual_memory().total // 10**6}"]
    if arguments.sdm:
        if not shutil.which("conda"):
            raise InputError("--sdm conda needs conda 24.7.1 or newer on the PATH")
        options += ["--sdm", arguments.sdm]
    if arguments.dry_run:
        options += ["--dry-run"] if arguments.verbose else ["--dry-run", "--quiet", "rules"]
    return [*options, *arguments.for_snakemake]


def _profile(name: str) -> Path:
    shipped = {folder.name: folder for folder in (ROOT / "workflow" / "profiles").iterdir()}
    if name not in shipped:
        if not Path(name).is_dir():
            raise InputError(f"--profile takes slurm, cluster-generic or a folder, not {name}")
        return Path(name).absolute()
    if not find_spec(f"snakemake_executor_plugin_{name.replace('-', '_')}"):
        raise InputError(f'--profile {name} needs the cluster extra: pip install ".[cluster]"')
    return shipped[name]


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
