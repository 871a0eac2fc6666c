"""One module an experiment, each defining `SUITE`."""

from importlib import import_module
from pkgutil import iter_modules

from scnormbench.errors import unknown_name
from scnormbench.scoring.suite import Suite


def suite_names() -> list[str]:
    return [module.name for module in iter_modules(__path__)]


def find_suite(name: str) -> Suite:
    if name not in suite_names():
        raise unknown_name("suite", name, suite_names())
    return import_module(f"{__name__}.{name}").SUITE
