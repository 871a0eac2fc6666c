"""Data sets that a simulator draws."""

from collections.abc import Mapping
from importlib import import_module
from inspect import signature
from typing import Any

import numpy as np
from anndata import AnnData

from scnormbench.errors import unknown_name


def simulate(entry: Mapping[str, Any], rng: np.random.Generator, **overrides: Any) -> AnnData:
    """Call `simulate(rng, **parameters)` of the module of `simulation` that the entry names."""
    function = import_module(f"scnormbench.simulation.{entry['simulator']}").simulate
    parameters = {**entry.get("parameters", {}), **overrides}
    accepted = signature(function).parameters
    if not any(known.kind is known.VAR_KEYWORD for known in accepted.values()):
        for name in parameters.keys() - accepted.keys():
            raise unknown_name(f"{entry['simulator']} parameter", name, list(accepted)[1:])
    return function(rng, **parameters)
