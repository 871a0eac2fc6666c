"""Threads, memory and run time for a job, from the size of its input."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from scnormbench.datasets.definition import Dataset
from scnormbench.fetching.records import DownloadRecord
from scnormbench.matrix.large import SPILLED_ENTRIES
from scnormbench.reading.large import Size, size_if_large

# A job that is killed runs again with twice the memory and time.
RETRIES = 2
BASE_MB, BASE_MINUTES = 1500, 20
# A count takes 8 bytes in a case's file. A job also holds it, and the result, in double
# precision by cell and by gene. A case of 1.2 GB took up to 6.3 GB.
MB_PER_CASE_MB = 5
# Compressed text is the densest form in which counts arrive.
MB_PER_RAW_MB = 12
# Where the number of counts is known. Of a file left on disk, only the chosen cells are loaded.
MB_PER_MILLION_COUNTS = 24
# Scores are text, and pandas holds each label as an object.
MB_PER_TABLE_MB = 10
MB_PER_MINUTE, READ_MB_PER_MINUTE = 10, 500
# For counts of any size that stay on disk.
STREAMING_MB = 16_000
MB_PER_THREAD, MOST_THREADS = 100, 8


def memory_mb(wildcards: Any, input: Any, attempt: int) -> int:
    return _grown(BASE_MB + MB_PER_CASE_MB * max(_matrix_sizes(input), default=0), attempt)


def sampling_memory_mb(wildcards: Any, input: Any, attempt: int) -> int:
    """For a job that leaves large counts on disk."""
    return min(memory_mb(wildcards, input, attempt), _grown(STREAMING_MB, attempt))


def confirming_memory_mb(wildcards: Any, input: Any, attempt: int) -> int:
    """Several replicates of the whole matrix are held at once, unless they are on disk."""
    return min(3 * memory_mb(wildcards, input, attempt), _grown(STREAMING_MB, attempt))


def reading_memory_mb(dataset: Dataset, files: list[Path], inputs: Any, attempt: int) -> int:
    # A file from which features must be dropped is loaded whole after all.
    whole = dataset.model_copy(update={"max_cells": None})
    if size := read_from_disk(dataset if attempt == 1 else whole):
        held = min(size.entries, SPILLED_ENTRIES) if attempt == 1 else size.entries
        return _grown(BASE_MB + MB_PER_MILLION_COUNTS * held / 1e6, attempt)
    needs = [MB_PER_RAW_MB * size for size in _sizes(files)]
    for record in filter(Path.is_file, _paths(inputs, "download")):
        for file in DownloadRecord.model_validate_json(record.read_text()).files:
            needs.append(
                (MB_PER_MILLION_COUNTS * (file.entries or 0) or MB_PER_RAW_MB * file.size) / 1e6
            )
    return _grown(BASE_MB + sum(needs), attempt)


def reading_minutes(memory_mb: int, attempt: int) -> int:
    return _grown(BASE_MINUTES, attempt) + round(memory_mb / READ_MB_PER_MINUTE)


def read_from_disk(dataset: Dataset) -> Size | None:
    """The most that a data set takes from its file, if that is too large to be loaded whole."""
    if dataset.path and not (dataset.orientation or dataset.layer):
        # The job itself says what is wrong with a damaged file.
        with suppress(OSError, KeyError):
            if size := size_if_large(dataset.path):
                return size.sampled(dataset.max_cells)
    return None


def summary_memory_mb(wildcards: Any, input: Any, attempt: int) -> int:
    tables = [file for folder in _paths(input, "suites") for file in folder.glob("*.tsv")]
    return _grown(
        BASE_MB + MB_PER_TABLE_MB * sum(_sizes(tables + _paths(input, "scores"))), attempt
    )


def minutes(wildcards: Any, input: Any, attempt: int) -> int:
    return _grown(BASE_MINUTES + sum(_matrix_sizes(input)) / MB_PER_MINUTE, attempt)


def threads(wildcards: Any, input: Any) -> int:
    return min(MOST_THREADS, 1 + int(max(_matrix_sizes(input), default=0) / MB_PER_THREAD))


def attempts_left(wildcards: Any, attempt: int) -> int:
    return RETRIES + 1 - attempt


def _grown(amount: float, attempt: int) -> int:
    return round(amount * 2 ** (attempt - 1))


def _matrix_sizes(inputs: Any) -> list[float]:
    cases = [file for folder in _paths(inputs, "cases") for file in folder.glob("counts/*")]
    return _sizes(cases + _paths(inputs, "counts") + _paths(inputs, "others"))


def _paths(inputs: Any, name: str) -> list[Path]:
    named = inputs.get(name) or []
    return [Path(each) for each in ([named] if isinstance(named, str) else named)]


def _sizes(files: list[Path]) -> list[float]:
    """In MB. Snakemake asks again once the files exist."""
    return [file.stat().st_size / 1e6 for file in files if file.is_file()]
