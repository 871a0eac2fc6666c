"""Drawing a suite's figure without the cost of laying it out."""

from dataclasses import replace

from matplotlib.figure import Figure

from scnormbench.suites import find_suite


def sections_drawn(run, condition=None):
    """With a `condition`, as if no other had been run."""
    tables = run.sheet.tables
    if condition:
        tables = {name: table[table["condition"] == condition] for name, table in tables.items()}
    figure = Figure()
    find_suite(run.name).draw(figure, replace(run.sheet, tables=tables))
    return len(figure.subfigs)
