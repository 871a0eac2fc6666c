"""What the Snakefile does before the first job and after the last."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scnormbench.config.plan import Plan, slug
from scnormbench.datasets.definition import Dataset, Description
from scnormbench.errors import ERROR_PREFIX, INCOMPLETE, NOTE_PREFIX, InputError
from scnormbench.paths import PACKAGE, is_plain
from scnormbench.pipeline.out_folder import (
    ADVICE,
    FIGURE_ENDINGS,
    STUDY_FIGURE,
    STUDY_TABLES,
    OutFolder,
    print_summary,
)
from scnormbench.pipeline.resources import read_from_disk
from scnormbench.reading.api import input_files

REPORT = ("report.html", "summary.txt")
_TABLES = (
    "scores",
    "replicates",
    "reasons",
    "runs",
    "ranking",
    "ranking_stability",
    "claims",
    "claim_checks",
    "across_papers",
)
_STARTED = time.time()


def result_names(plan: Plan) -> list[str]:
    """All that a run leaves for its user, within the output folder."""
    figures = ["overview", "headline_scores", "across_papers", *plan.figures, *plan.paper_figures]
    names = ["plan.json", *REPORT, *(f"{name}.tsv" for name in _TABLES)]
    names += (f"figures/{name}{ending}" for name in figures for ending in FIGURE_ENDINGS)
    names += (f"figures/{name}_numbers.tsv" for name in plan.paper_figures)
    compares = any(dataset.definition.group for dataset in plan.datasets.values())
    advice = [name for name in ADVICE if compares or name not in STUDY_TABLES + STUDY_FIGURE]
    return names + advice * plan.gives_advice


def require_plain(out: Path) -> None:
    if not is_plain(out):
        raise InputError(
            f"Snakemake would read the folder {out} as a pattern or an option; "
            "give it as --directory, with out=."
        )


@contextmanager
def errors_in_one_line() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        print(ERROR_PREFIX + str(error), file=sys.stderr, flush=True)
        # Snakemake answers any exception from a Snakefile, SystemExit included, with a traceback.
        os._exit(2)


def user_files(dataset: Dataset) -> list[Path]:
    """A file that does not exist yet may be the output of another workflow's rule."""
    if not dataset.path:
        return []
    given = [file for file in (dataset.path, dataset.cells) if file]
    with errors_in_one_line():
        return input_files(dataset.path, dataset.cells) if all(map(Path.exists, given)) else given


def begin(plan: Plan, out: OutFolder, results: list[str], *, is_local: bool) -> None:
    inputs = [method.declaration.script for method in plan.methods.values()]
    for dataset in plan.datasets.values():
        inputs += (file for suite in dataset.suites.values() for file in suite.files)
    for definition in plan.counted.values():
        inputs += user_files(definition)
    for dataset in plan.datasets.values() if is_local else ():
        if not dataset.definition.subset and (size := read_from_disk(dataset.definition)):
            size.sampled(dataset.design.max_cells).require_memory()
    out.refuse_inputs(inputs, results)
    out.claim(results)
    out.hold_earlier_results()
    if plan.config.group and not plan.gives_advice:
        print(
            f"{NOTE_PREFIX}without the suite own_de, this run gives no advice and writes no de.tsv"
        )


def import_folder(out: OutFolder) -> Path:
    return out.path / "work" / "import"


def expose_package(out: OutFolder) -> None:
    """Let a conda environment import this package, and nothing else that is installed beside it."""
    link = import_folder(out) / PACKAGE.name
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(PACKAGE)


def finish(plan: Plan, out: OutFolder, results: list[str]) -> None:
    """Print the summary. If data was missing, fail, and let the next run fetch it again."""
    # Beside the scores of a user's matrix, earlier advice would pass for advice on that matrix.
    out.release_earlier_results(set(ADVICE) - set(results) if plan.config.path else ())
    if (summary := out.path / "summary.txt").exists() and summary.stat().st_mtime >= _STARTED:
        print_summary(out.path)
    missing = False
    for key, definition in plan.counted.items():
        described = out.path / "work" / "counts" / f"{key}.json"
        if described.exists() and Description.from_file(described).error:
            record = out.path / "work" / "downloads" / f"{slug(definition.download_name)}.json"
            record.unlink(missing_ok=True)
            missing = True
    if missing:
        sys.stdout.flush()
        os._exit(INCOMPLETE)
