"""Read, assemble or simulate a data set, and apply its QC."""

import json
from pathlib import Path
from typing import Any

from anndata import AnnData

from scnormbench.datasets import embedded
from scnormbench.datasets.prepare import prepare
from scnormbench.datasets.simulated import simulate
from scnormbench.errors import InputError
from scnormbench.methods.storage import write_anndata
from scnormbench.reading.api import read_counts
from scnormbench.seeds import random_stream


def write_counts(
    counts: Path,
    description: Path,
    *,
    name: str,
    entry: dict[str, Any],
    records: str | None,
    seed: int,
) -> None:
    try:
        loaded = _load(entry, records, seed)
        data = prepare(loaded, entry, random_stream(seed, "subsample"))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    write_anndata(data, counts)
    files = json.loads(Path(records).read_text()) if records else []
    facts = {
        "before_qc": loaded.shape,
        "after_qc": data.shape,
        "files": [{key: file[key] for key in ("address", "size", "sha256")} for file in files],
        "checks": list(map(str, loaded.uns.get("checks", ()))) if records else [],
    }
    description.write_text(json.dumps(facts))


def _load(entry: dict[str, Any], records: str | None, seed: int) -> AnnData:
    if "path" in entry:
        options = {key: entry[key] for key in ("cells", "orientation", "layer") if key in entry}
        return read_counts(entry["path"], **options)
    if records:
        from scnormbench.fetching.api import assemble

        return assemble(**entry["download"], records=json.loads(Path(records).read_text()))
    if "simulator" in entry:
        return simulate(entry, random_stream(seed, "simulation"))
    return getattr(embedded, entry["embedded"])()
