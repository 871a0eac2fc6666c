import logging
from pathlib import Path

import pandas as pd

from scnormbench.advice.diagnosis import diagnose
from scnormbench.advice.pictures import draw_diagnosis
from scnormbench.config.plan import PlannedDataset
from scnormbench.designs.contrasts import read_study
from scnormbench.pipeline.job import run_job
from scnormbench.plotting.canvas import canvas
from scnormbench.reading.backed import open_counts


def main(counts: Path, dataset: PlannedDataset, findings: Path, picture: Path) -> None:
    """Describe a user's matrix and labels before anything is benchmarked on them."""
    data = open_counts(counts)
    diagnosis = diagnose(data, read_study(data, dataset.definition))
    for finding in diagnosis.findings.warnings + diagnosis.findings.findings:
        logging.getLogger("scnormbench").warning("%s", finding)
    findings.write_text(diagnosis.findings.as_json(), "utf-8")
    table = pd.concat([part.assign(table=name) for name, part in diagnosis.tables.items()])
    with canvas(picture, f"Diagnosis: {dataset.caption}", table) as figure:
        draw_diagnosis(figure, diagnosis.tables)


if __name__ == "__main__":
    run_job(main)
