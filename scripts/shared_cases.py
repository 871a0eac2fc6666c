from pathlib import Path

from scnormbench.datasets.definition import Dataset
from scnormbench.designs.shared import shared_cases
from scnormbench.experiment.design import Design
from scnormbench.experiment.source import Source
from scnormbench.experiment.store import CountsWriter, write_shared_cases
from scnormbench.pipeline.job import run_job


def main(
    counts: Path,
    family: str,
    dataset: Dataset,
    design: Design,
    columns: list[str],
    seed: int,
    cases: Path,
) -> None:
    """Make one family of the cases that several suites score."""
    source = Source.read(counts, dataset, design, seed)
    write_shared_cases(shared_cases(family, source), cases, CountsWriter(cases, source, columns))


if __name__ == "__main__":
    run_job(main)
