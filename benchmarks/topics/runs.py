"""Whole commands beside release 0.1.0: the CPU time of all their processes, on one core.

The release is taken from this repository's history, and runs on the libraries installed here.
"""

import os
import subprocess
import sys
import tarfile
import time
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from inputs import real, simulated
from race import HERE, Input, Race, SelfTimed, Side, Skipped, command, cpu_seconds, work_folder

RELEASE = "6ad0049"
# The line-up of PFlog's Fig. 1.
COLLECTION = {
    "methods": "pflog,raw,relative_counts,sqrt,log1p,log1p_cp10k,log1p_cpm,scaled_log1p_cp10k,"
    "sctransform_v2,log1p_pf,seurat_clr",
    "suites": "depth,variance,monotonicity",
    "suite_settings": {"variance": {"gene_cells": 5}, "monotonicity": {"cells": 10**6}},
}


def released() -> Path:
    if not (folder := work_folder() / RELEASE).exists():
        archive = subprocess.run(["git", "archive", RELEASE], cwd=HERE.parent, capture_output=True)
        if archive.returncode:
            raise Skipped(f"this clone lacks the commit {RELEASE}")
        with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
    return folder


def default_config(path: Path) -> None:
    path.write_bytes((released() / "config" / "config.yaml").read_bytes())


def collection(path: Path) -> None:
    sets = {f"set{n}": {"path": str(simulated(n).path())} for n in (2_000, 4_000, 6_500)}
    path.write_text(yaml.safe_dump(COLLECTION | {"datasets": [*sets], "dataset_definitions": sets}))


def advice(name: str, path: Path) -> None:
    """The same candidates for both."""
    config = yaml.safe_load((released() / "config" / "own_data.yaml").read_text())
    lists = {key: config[key] for key in ("methods", "tests")}
    path.write_text(yaml.safe_dump(lists | {"path": str(real(name).path()), "group": "group"}))


def run(config: Path, *, is_release: bool):
    source = (released() if is_release else HERE.parent) / "src"
    environment = os.environ | {"PYTHONPATH": str(source), "PYTHONDONTWRITEBYTECODE": ""}

    def work() -> SelfTimed:
        """A run that compiled anything is made again."""
        began, before = time.time(), cpu_seconds()
        with TemporaryDirectory(dir=work_folder()) as scratch:
            words = "run", "--config", config, "--cores", 1, "--out", "out"
            command(sys.executable, "-m", "scnormbench", *words, cwd=scratch, env=environment)
        compiled = any(kernel.stat().st_mtime > began for kernel in source.rglob("*.nbi"))
        return work() if compiled else SelfTimed(cpu_seconds() - before)

    return work


def race(name: str, config: Input, target: float) -> Race:
    ours, theirs = (partial(run, is_release=is_release) for is_release in (False, True))
    peer = Side(config, theirs, "scnormbench 0.1.0", by_path=True)
    return Race(name, Side(config, ours, by_path=True), peer, target)


RACES = [
    race("default", Input("config of 0.1.0", default_config, ".yaml"), 3),
    race("collection", Input("3 sets of 2,000 to 6,500 cells", collection, ".yaml"), 4),
    *(
        race("advice", Input(name, partial(advice, name), ".yaml"), 4)
        for name in ("kang_two_samples", "kang_bcells")
    ),
]
