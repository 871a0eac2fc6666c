"""Download a data set's files into the cache."""

import json
from pathlib import Path
from typing import Any

from scnormbench.fetching.api import download


def download_dataset(records: Path, *, name: str, entry: dict[str, Any]) -> None:
    records.write_text(json.dumps(download(name, entry)))
