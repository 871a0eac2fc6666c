"""Fetching a data set in two steps, so that only the first needs a network."""

from pathlib import Path
from typing import TYPE_CHECKING

from scnormbench.errors import InputError
from scnormbench.fetching.cache import Record, default_cache
from scnormbench.fetching.catalogue import Entry, is_accession

if TYPE_CHECKING:
    from anndata import AnnData


def download(name: str, entry: Entry | None, cache: Path | None = None) -> list[Record]:
    """Put the files in the cache, and give the `address`, `size`, `sha256` and `path` of each.

    `name` is a catalogue entry's, or a GSE or GSM, whose entry is None or `{"file": PATTERN}`.
    """
    from scnormbench.fetching.downloading import download_entry

    return download_entry(complete_entry(name, entry), Path(cache) if cache else default_cache())


def assemble(name: str, entry: Entry | None, records: list[Record]) -> "AnnData":
    """Labelled counts from what `download` returned, before any subset or QC."""
    from scnormbench.fetching.assembling import assemble_entry

    return assemble_entry(name, complete_entry(name, entry), records)


def complete_entry(name: str, entry: Entry | None) -> Entry:
    entry = entry or {}
    if "files" in entry:
        return entry
    if not is_accession(name):
        raise InputError(f"{name!r} is not a GSE or GSM accession, and has no files to download")
    request = {"accession": name.upper(), "file": entry.get("file"), "cell_table": True}
    return entry | {"files": {"counts": request}}
