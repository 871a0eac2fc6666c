from dataclasses import replace
from functools import partial
from pathlib import Path

from scnormbench.datasets.definition import Dataset
from scnormbench.experiment.design import Design
from scnormbench.experiment.source import Source
from scnormbench.experiment.store import CountsWriter, read_shared_case, write_cases
from scnormbench.pipeline.job import run_job
from scnormbench.suites import PlannedSuite


def main(
    counts: Path,
    shared: list[Path],
    others: list[Path],
    suite: PlannedSuite,
    dataset: Dataset,
    design: Design,
    columns: list[str],
    seed: int,
    cases: Path,
) -> None:
    """Make one suite's cases, with their truths. `others` are the counts of `suite.datasets`."""
    readers = {
        setting: partial(Source.read, file, definition, design, seed)
        for file, (setting, definition) in zip(others, suite.datasets.items(), strict=True)
    }
    stored = partial(read_shared_case, shared)
    source = replace(Source.read(counts, dataset, design, seed), stored=stored, others=readers)
    write_cases(suite.configured(), source, cases, CountsWriter(cases, source, columns))


if __name__ == "__main__":
    run_job(main)
