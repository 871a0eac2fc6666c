"""Describe a user's matrix and labels before anything is benchmarked on them."""

import json
import logging
from pathlib import Path
from typing import Any

import anndata
import pandas as pd

from scnormbench.advice.diagnosis import diagnose
from scnormbench.advice.pictures import draw_diagnosis
from scnormbench.designs.contrasts import read_study
from scnormbench.plotting.canvas import canvas


def write_diagnosis(
    counts: Path, findings: Path, png: Path, *, entry: dict[str, Any], caption: str
) -> None:
    data = anndata.read_h5ad(counts)
    diagnosis = diagnose(data, read_study(data, entry))
    for finding in diagnosis.findings:
        logging.getLogger("scnormbench").warning("%s", finding)
    findings.write_text(json.dumps(diagnosis.findings))
    table = pd.concat([part.assign(table=name) for name, part in diagnosis.tables.items()])
    with canvas(png, f"Diagnosis: {caption}", table) as figure:
        draw_diagnosis(figure, diagnosis.tables)
