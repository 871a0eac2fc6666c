"""Checks that suites' settings share."""

from typing import Any

from scnormbench.errors import InputError


def require_at_least(suite: str, settings: Any, **least: float) -> None:
    for name, floor in least.items():
        if not (value := getattr(settings, name)) >= floor:
            raise InputError(f"setting {name!r} of {suite} must be at least {floor}, not {value}")
