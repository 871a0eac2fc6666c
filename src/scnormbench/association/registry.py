"""The tests by name. Each is a module of `association.group_tests` that defines `TESTS`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from scnormbench.association import group_tests
from scnormbench.association.interface import GroupTest
from scnormbench.errors import unknown_name


@cache
def all_tests() -> dict[str, GroupTest]:
    modules = [
        f"{group_tests.__name__}.{entry.name}" for entry in iter_modules(group_tests.__path__)
    ]
    return {test.name: test for module in modules for test in import_module(module).TESTS}


def find_test(name: str) -> GroupTest:
    if name not in all_tests():
        raise unknown_name("test", name, all_tests())
    return all_tests()[name]
