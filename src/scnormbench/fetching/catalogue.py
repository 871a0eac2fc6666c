"""The catalogue, `config/datasets.yaml`."""

import json
import re
from typing import Any

import yaml

from scnormbench.paths import ROOT

Entry = dict[str, Any]

CATALOGUE = ROOT / "config" / "datasets.yaml"
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load_catalogue() -> dict[str, Entry]:
    """Every entry by name. The caller may change what it gets."""
    catalogue = {}
    for name, entry in yaml.load(CATALOGUE.read_text(encoding="utf-8"), _LOADER).items():
        accessions = entry.pop("each", None)
        # Going through JSON also parts the entries that YAML anchors had made share a value.
        text = json.dumps(entry)
        if accessions is None:
            catalogue[name] = json.loads(text)
            continue
        for accession, cells in accessions.items():
            member = json.loads(text.replace("{accession}", accession))
            member["checks"] = [{"count": "cells", "expected": cells}]
            catalogue[name.format(accession=accession)] = member
    return catalogue


def is_accession(name: str) -> bool:
    """Whether this names a GEO series or sample, in either letter case."""
    return re.fullmatch(r"GS[EM][0-9]+", name, re.IGNORECASE) is not None
