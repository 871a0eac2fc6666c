"""Draw one suite's figure for each data set."""

import textwrap
from pathlib import Path
from typing import Any

import pandas as pd

from scnormbench.pipeline.plan import make_plan
from scnormbench.plotting.canvas import canvas
from scnormbench.plotting.panels import WIDTH
from scnormbench.plotting.style import plain
from scnormbench.scoring.registry import find_suite
from scnormbench.summary.results import Results


def draw_suite(*, config: dict[str, Any], name: str) -> None:
    plan, suite = make_plan(config), find_suite(name)
    results = Results(Path(), plan.method_names)
    for png, dataset in plan.figures(name).items():
        sheet = results.sheet(name, dataset.name)
        parts = [table.assign(table=kind) for kind, table in sheet.tables.items() if len(table)]
        with canvas(png, f"{suite.title}: {dataset.caption}", pd.concat(parts)) as figure:
            if sheet.conditions:
                suite.draw(figure, sheet)
            else:
                reason = results.why_unscored(name, dataset.name)
                figure.set_size_inches(WIDTH, 1.2)
                text = textwrap.fill(f"Nothing could be scored: {reason}", 150)
                figure.text(0.5, 0.4, plain(text), ha="center", va="center")
