"""Downloading the files of a catalogue entry or of a GEO accession."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scnormbench.fetching.addresses import to_url
from scnormbench.fetching.cache import Record
from scnormbench.fetching.catalogue import Entry
from scnormbench.fetching.choosing import cell_table, choose
from scnormbench.fetching.discovery import Deposit, add_series_files, discover
from scnormbench.fetching.transfer import NotDownloaded, fetch_file
from scnormbench.reading.filenames import Source, is_matrix_market
from scnormbench.reading.locating import abridged

# With more sample files than this, one tar is kinder to GEO's limit on requests.
MOST_SEPARATE_FILES = 30


def wanted_files(entry: Entry) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each role of `files` with each of its files, in the long form."""
    for role, files in entry["files"].items():
        for file in files if isinstance(files, list) else [files]:
            yield role, {"address": file} if isinstance(file, str) else file


def download_entry(entry: Entry, cache: Path) -> list[Record]:
    records = []
    for role, file in wanted_files(entry):
        if "accession" in file:
            records += _download_deposit(file, cache)
            continue
        try:
            record = fetch_file(to_url(file["address"]), cache)
        except NotDownloaded as failure:
            if failure.status != 404 or "else" not in file:
                raise
            record = fetch_file(to_url(file["else"]), cache)
        record["role"] = role
        if "members" in file or file["address"].endswith("_RAW.tar"):
            record["members"] = file.get("members", "")
        if file.get("sha256", record["sha256"]) != record["sha256"]:
            record["notes"] = [f"{record['address']} differs from the copy that others describe"]
        records.append(record)
    return records


def plan(request: dict[str, Any], cache: Path) -> tuple[Deposit, list[Source]]:
    deposit = discover(request["accession"], cache)
    choice = request.get("file"), request.get("samples", ())
    sources = choose(deposit, *choice)
    lacks_genes = any(is_matrix_market(source.matrix) and not source.genes for source in sources)
    if lacks_genes and deposit.accession.startswith("GSM"):
        add_series_files(deposit, cache)
        sources = choose(deposit, *choice)
    return deposit, sources


def _download_deposit(request: dict[str, Any], cache: Path) -> list[Record]:
    deposit, sources = plan(request, cache)
    names = list(dict.fromkeys(path.name for source in sources for path in source.files))
    of_samples = [name for name in names if name.startswith("GSM")]
    records = _sample_files(deposit, of_samples, cache)
    records += [_named(deposit, name, cache) for name in names if name not in of_samples]
    records = [record | {"role": "counts"} for record in records]
    records[0]["sources"] = [
        [path and path.name for path in (source.matrix, source.genes, source.cells)]
        for source in sources
    ]
    records[0]["notes"] = _omissions(deposit, sources, request)
    if deposit.metadata:
        records.append(deposit.metadata | {"role": "metadata"})
    if request.get("cell_table") and (table := cell_table(deposit)) and table not in names:
        try:
            records.append(_named(deposit, table, cache) | {"role": "cell_table"})
        except NotDownloaded as failure:
            if failure.status != 404:
                raise
    return records


def _named(deposit: Deposit, name: str, cache: Path) -> Record:
    return fetch_file(deposit.url(name), cache) | {"name": name}


def _sample_files(deposit: Deposit, names: list[str], cache: Path) -> list[Record]:
    has_tar = deposit.tar in deposit.names
    if not (has_tar and len(names) > max(MOST_SEPARATE_FILES, len(deposit.names) / 2)):
        try:
            return [_named(deposit, name, cache) for name in names]
        except NotDownloaded as failure:
            if failure.status != 404 or not has_tar:
                raise
    members = f"^({'|'.join(map(re.escape, names))})$"
    return [fetch_file(deposit.url(deposit.tar), cache) | {"members": members}]


def _omissions(deposit: Deposit, sources: list[Source], request: dict[str, Any]) -> list[str]:
    notes = []
    if deposit.metadata is None:
        notes.append(
            f"GEO's record of {deposit.accession} could not be read, so cells lack its labels"
        )
    used = {source.accession for source in sources}
    others = {Source(Path(name)).accession for name in deposit.names} - used - {None}
    if others and None not in used and not request.get("samples"):
        notes.append(f"left out {abridged(sorted(map(str, others)))}, with no matching counts")
    return notes
