"""Download the Gene Ontology's files into the cache."""

import json
from pathlib import Path

from scnormbench.networks.sources import download_go


def download_gene_sets(record: Path, *, organism: str) -> None:
    record.write_text(json.dumps([str(path) for path in download_go(organism)]))
