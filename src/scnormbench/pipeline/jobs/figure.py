"""Draw one suite's figures."""

from pathlib import Path
from typing import Any

from scnormbench.pipeline.plan import joint_caption, make_plan
from scnormbench.plotting.canvas import canvas
from scnormbench.suites import find_suite
from scnormbench.summary.results import Results
from scnormbench.summary.suite_figure import draw_suite, figure_table


def write_figures(*, config: dict[str, Any], name: str) -> None:
    plan = make_plan(config)
    results = Results(Path(), plan.method_names)
    for png, datasets in plan.figures(name).items():
        names = [dataset.name for dataset in datasets]
        title = f"{find_suite(name).title}: {joint_caption(datasets)}"
        with canvas(png, title, figure_table(results, name, names)) as figure:
            draw_suite(figure, results, name, names)
