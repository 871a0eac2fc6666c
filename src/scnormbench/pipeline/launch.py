"""The checks before a run starts, and the words at its end."""

import fcntl
import json
import os
import sys
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any, NoReturn

from scnormbench.errors import InputError
from scnormbench.paths import PACKAGE
from scnormbench.pipeline import out_folder
from scnormbench.pipeline.job import ERROR_PREFIX
from scnormbench.pipeline.plan import Plan, make_plan, slug
from scnormbench.reading.api import input_files

# The exit status of a run that finished without some of its data sets.
INCOMPLETE = 3
IMPORT_FOLDER = "work/import"
_START_VARIABLE = "SCNORMBENCH_STARTED_IN"


def safe_plan(config: Mapping[str, Any]) -> Plan:
    """The plan, once it is clear that running it harms no input."""
    plan = make_plan(config)
    out = plan.out.resolve()
    if next(path for path in (out, *out.parents) if path.exists()).is_file():
        raise InputError(f"the output folder {out} is, or lies within, a file")
    inputs = [method.declaration.script for method in plan.methods.values()]
    for dataset in plan.datasets.values():
        inputs += map(Path, dataset.setting_files)
        if "path" in dataset.entry:
            inputs += input_files(dataset.entry["path"], dataset.entry.get("cells"))
    written = [out / name for name in (*out_folder.FOLDERS, *out_folder.FILES)]
    for file in inputs:
        if any(Path(file).resolve().is_relative_to(place) for place in written):
            raise InputError(f"the run would write over its input {file}; choose another --out")
        if {"{", "}"} & set(str(file)):
            raise InputError(f"Snakemake cannot take braces in a path; rename {file}")
    out_folder.refuse_foreign_files(plan)
    return plan


def plan_or_exit(config: Mapping[str, Any], *, is_cluster_job: bool) -> Plan:
    """Relative paths are taken from where the user started the run.

    A Slurm job starts Snakemake once more, from within the output folder.
    """
    if not is_cluster_job or _START_VARIABLE not in os.environ:
        os.environ[_START_VARIABLE] = str(Path.cwd())
    try:
        with chdir(os.environ[_START_VARIABLE]):
            plan = safe_plan(config)
        out_folder.stamp_records(plan.out)
        return plan
    except (InputError, OSError) as error:
        _exit(str(error))


def lock_or_exit(out: Path) -> None:
    """Hold the folder until this process ends, however it ends."""
    (out / "work").mkdir(exist_ok=True)
    descriptor = os.open(out / "work" / "lock", os.O_CREAT | os.O_WRONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        _exit(f"another run is writing to {out}; wait for it, or choose another --out")


def expose_package(out: Path) -> None:
    """Let a conda environment import this package, and nothing else that is installed beside it."""
    link = out / IMPORT_FOLDER / PACKAGE.name
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(PACKAGE)


def download_record(entry: Mapping[str, Any]) -> Path:
    return Path("work", "downloads", f"{slug(entry['download']['name'])}.json")


def finish(plan: Plan) -> None:
    """Print the summary. If data was missing, fail, and let the next run fetch it again."""
    print_summary(plan.out)
    missing = False
    for key, dataset in plan.datasets.items():
        description = plan.out / "work" / "counts" / f"{key}.json"
        if description.exists() and json.loads(description.read_text())["error"]:
            (plan.out / download_record(dataset.entry)).unlink(missing_ok=True)
            missing = True
    if missing:
        sys.stdout.flush()
        os._exit(INCOMPLETE)


def print_summary(out: Path) -> None:
    if (out / "summary.txt").exists():
        print(
            f"\n{(out / 'summary.txt').read_text(encoding='utf-8')}\nReport: {out / 'report.html'}"
        )


def _exit(message: str) -> NoReturn:
    print(ERROR_PREFIX + message, file=sys.stderr, flush=True)
    # Snakemake answers any exception from a Snakefile, SystemExit included, with a traceback.
    os._exit(2)
