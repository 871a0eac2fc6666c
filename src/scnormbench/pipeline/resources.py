"""Threads, memory and run time for a job, from the size of its input."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from scnormbench.reading.large import Size, size_if_large

# A job that is killed runs again with twice the memory and time.
RETRIES = 2
BASE_MB, BASE_MINUTES = 1500, 20
# A count takes 8 bytes in a case's file. A job also holds it, and the result, in double
# precision by cell and by gene. A case of 1.2 GB took up to 6.3 GB.
MB_PER_CASE_MB = 5
# Compressed text is the densest form in which counts arrive.
MB_PER_RAW_MB = 12
# Of a file that is left on disk, only the chosen cells are loaded.
MB_PER_MILLION_COUNTS = 32
# Scores are text, and pandas holds each label as an object.
MB_PER_TABLE_MB = 10
MB_PER_MINUTE = 10
MB_PER_THREAD, MOST_THREADS = 100, 8


def memory_mb(wildcards: Any, input: Any, attempt: int) -> int:
    return _grown(BASE_MB + MB_PER_CASE_MB * max(_matrix_sizes(input), default=0), attempt)


def confirming_memory_mb(wildcards: Any, input: Any, attempt: int) -> int:
    """Several replicates of the whole matrix are held at once."""
    return 3 * memory_mb(wildcards, input, attempt)


def reading_memory_mb(entry: Mapping[str, Any], inputs: Any, attempt: int) -> int:
    # A file from which features must be dropped is loaded whole after all.
    if size := read_from_disk(entry if attempt == 1 else {**entry, "max_cells": None}):
        return _grown(BASE_MB + MB_PER_MILLION_COUNTS * size.entries / 1e6, attempt)
    return _grown(BASE_MB + MB_PER_RAW_MB * _raw_size(inputs), attempt)


def read_from_disk(entry: Mapping[str, Any]) -> Size | None:
    """The most that a data set takes from its file, if that is too large to be loaded whole."""
    if "path" in entry and not entry.keys() & {"orientation", "layer"}:
        # The job itself says what is wrong with a damaged file.
        with suppress(OSError, KeyError):
            if size := size_if_large(Path(entry["path"])):
                return size.sampled(entry.get("max_cells"))
    return None


def summary_memory_mb(wildcards: Any, input: Any, attempt: int) -> int:
    places = [Path(place) for name in ("scores", "tables") for place in input.get(name) or ()]
    files = [file for place in places for file in (place, *place.glob("*.tsv")) if file.is_file()]
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    return _grown(BASE_MB + MB_PER_TABLE_MB * megabytes, attempt)


def minutes(wildcards: Any, input: Any, attempt: int) -> int:
    megabytes = sum(_matrix_sizes(input)) + _raw_size(input)
    return _grown(BASE_MINUTES + megabytes / MB_PER_MINUTE, attempt)


def threads(wildcards: Any, input: Any) -> int:
    return min(MOST_THREADS, 1 + int(max(_matrix_sizes(input), default=0) / MB_PER_THREAD))


def attempt(wildcards: Any, attempt: int) -> int:
    return attempt


def _grown(amount: float, attempt: int) -> int:
    return round(amount * 2 ** (attempt - 1))


def _matrix_sizes(inputs: Any) -> list[float]:
    """In MB. Snakemake asks again once the files exist."""
    if cases := inputs.get("cases"):
        files = list(Path(str(cases), "counts").glob("*.h5ad"))
    else:
        files = [Path(inputs.get("counts") or "")]
    return [file.stat().st_size / 1e6 for file in files if file.is_file()]


def _raw_size(inputs: Any) -> float:
    files = [file for file in map(Path, inputs.get("data") or ()) if file.is_file()]
    if files and files[0].parent == Path("work/downloads"):
        return sum(record["size"] for record in json.loads(files[0].read_text())["files"]) / 1e6
    return sum(file.stat().st_size for file in files) / 1e6
