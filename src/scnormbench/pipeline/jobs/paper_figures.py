"""Draw the figures that the config assembles."""

from pathlib import Path
from typing import Any

from scnormbench.pipeline.described import run_datasets
from scnormbench.pipeline.plan import make_plan
from scnormbench.plotting.canvas import canvas
from scnormbench.summary.paper_figure import draw_pieces, pieces_of, table_of
from scnormbench.summary.results import Results


def write_paper_figures(*, config: dict[str, Any]) -> None:
    plan = make_plan(config)
    results, datasets = Results(Path(), plan.method_names), run_datasets(plan)
    for png, declared in plan.paper_figures.items():
        rows = [row for panel in declared["panels"] for row in pieces_of(panel, results, datasets)]
        with canvas(png, declared["title"], table_of(rows)) as figure:
            draw_pieces(figure, rows)
