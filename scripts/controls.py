from dataclasses import replace
from functools import partial
from pathlib import Path

from scnormbench.datasets.definition import Dataset
from scnormbench.experiment.design import Design
from scnormbench.experiment.scoring import Labels, by_family, score_controls
from scnormbench.experiment.source import Source
from scnormbench.experiment.store import read_shared_case
from scnormbench.methods.storage import save
from scnormbench.pipeline.job import run_job
from scnormbench.suites import PlannedSuite


def main(
    counts: Path,
    cases: list[Path],
    suite: PlannedSuite,
    dataset: Dataset,
    design: Design,
    labels: Labels,
    seed: int,
    scores: Path,
) -> None:
    """Score one suite's controls, and measure what needs no method."""

    def source() -> Source:
        stored = partial(read_shared_case, cases)
        return replace(Source.read(counts, dataset, design, seed), stored=stored)

    save(
        score_controls(suite.configured(), by_family(cases), source, labels, seed).tables(), scores
    )


if __name__ == "__main__":
    run_job(main)
