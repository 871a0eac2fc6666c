"""GEO's records of a series and its samples, in the SOFT format."""

import re
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from scnormbench.reading.streams import open_text, reading

Records = dict[str, dict[str, list[str]]]

MARKER = rb"(?m)^\^(DATABASE|SERIES|SAMPLE) *="


def read_soft(path: Path) -> Records:
    """For each accession, the values of each key, as in `records["GSM1"]["title"]`."""
    records: Records = {}
    fields: dict[str, list[str]] = defaultdict(list)
    with reading(path), open_text(path) as lines:
        for line in lines:
            key, _, value = (part.strip() for part in line.partition(" = "))
            if key.startswith("^"):
                fields = records.setdefault(value, defaultdict(list))
            elif key.startswith("!"):
                fields[re.sub(r"^![A-Za-z]+_|_(ch)?\d+$", "", key)].append(value)
    return records


def file_names(fields: dict[str, list[str]]) -> list[str]:
    links = fields.get("supplementary_file", [])
    return [unquote(link).rpartition("/")[2] for link in links if "/suppl/" in link]


def characteristics(fields: dict[str, list[str]]) -> dict[str, str]:
    """A sample's title, source and organism, and each of its `key: value` lines."""
    found = {key: fields[key][0] for key in ("title", "source_name", "organism") if fields.get(key)}
    for line in fields.get("characteristics", []):
        key, colon, value = (part.strip() for part in line.partition(":"))
        key, value = (key, value) if colon else ("characteristics", key)
        found[key] = f"{found[key]}; {value}" if key in found else value
    return found
