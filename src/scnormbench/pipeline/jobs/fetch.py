"""Download a data set's files into the cache."""

import json
from pathlib import Path
from typing import Any

from scnormbench.errors import InputError
from scnormbench.fetching.api import download


def download_dataset(records: Path, *, name: str, entry: dict[str, Any], dispensable: bool) -> None:
    """If the run can go on without this data set, a failure is recorded and not raised."""
    try:
        outcome = {"files": download(name, entry), "error": ""}
    except InputError as error:
        if not dispensable:
            raise
        outcome = {"files": [], "error": str(error)}
    records.write_text(json.dumps(outcome))
