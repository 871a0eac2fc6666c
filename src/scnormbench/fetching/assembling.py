"""From downloaded files to labelled counts."""

import logging
import re
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from anndata import AnnData

from scnormbench.errors import InputError
from scnormbench.fetching.cache import Record
from scnormbench.fetching.catalogue import Entry
from scnormbench.fetching.checks import check_shape, soft_checks
from scnormbench.fetching.files import Files
from scnormbench.fetching.labelling import label_cells
from scnormbench.matrix.validation import check_counts
from scnormbench.reading.formats import announce

log = logging.getLogger("scnormbench")


def assemble_entry(name: str, entry: Entry, records: list[Record]) -> AnnData:
    layout = import_module(f"scnormbench.fetching.layouts.{entry.get('layout', 'matrices')}")
    main = next(record for record in records if record["role"] == "counts")
    with TemporaryDirectory(prefix="scnormbench-") as scratch:
        files = Files(records, Path(scratch))
        try:
            parsed = layout.read(files, entry)
            check_counts(parsed.matrix, main["path"])
            if pattern := entry.get("read", {}).get("keep_genes"):
                parsed.keep_genes(
                    [re.search(pattern, gene) is not None for gene in parsed.var.index]
                )
            label_cells(parsed, files, entry)
        except InputError as error:
            raise InputError(_with_addresses(str(error), records, scratch, main)) from error
    check_shape(parsed, entry, main)
    if sources := main.get("sources"):
        parsed.notes.insert(0, f"read {sources[0][0]}" + " and the like" * (len(sources) > 1))
    checks = [note for record in records for note in record.get("notes", ())]
    checks += soft_checks(parsed, entry)
    data = announce(parsed, name)
    for check in checks:
        log.warning("%s: %s", name, check)
    data.uns["checks"] = checks
    provenance = pd.DataFrame(records)[["address", "size", "sha256"]]
    data.uns["provenance"] = provenance.astype({"address": object, "sha256": object})
    return data


def _with_addresses(message: str, records: list[Record], scratch: str, main: Record) -> str:
    """Say where a file at fault came from, not only where it lies now."""
    for number, record in enumerate(records):
        message = message.replace(f"{scratch}/{number}/{Path(record['path']).name}", record["path"])
    culprit = next((record for record in records if record["path"] in message), main)
    return f"{message} (from {culprit['address']})"
