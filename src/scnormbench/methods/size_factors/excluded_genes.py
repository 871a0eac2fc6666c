"""Mitochondrial genes and spike-ins, which vary together but not with a cell's RNA content."""

import numpy as np
import pandas as pd

from scnormbench.arrays import Bools

# Ensembl's numbers for the 37 genes of each mitochondrial genome.
_HUMAN = (
    *(198695, 198712, 198727, 198763, 198786, 198804, 198840, 198886, 198888, 198899, 198938),
    *(209082, 210049, 210077, 210082, 210100, 210107, 210112, 210117, 210127, 210135, 210140),
    *(210144, 210151, 210154, 210156, 210164, 210174, 210176, 210184, 210191, 210194, 210195),
    *(210196, 211459, 212907, 228253),
)
_MOUSE = (*range(64336, 64362), *range(64363, 64373), 65947)

_NAMES = "|".join(
    [
        r"MT[-._](?:ND[1-6]|ND4L|CO[1-3]|ATP[68]|CYT?B|RNR[12]|T[A-Z][12]?)",
        r"ERCC[-._]?\d{5}",
        r"SIRV\d+",
        r"RNA_SPIKE_\d+",
        *(f"ENSG{number:011}" for number in _HUMAN),
        *(f"ENSMUSG{number:011}" for number in _MOUSE),
    ]
)
# A name may carry a genome's prefix, a version, or a second name: "GRCh38_MT-CO1", "ENSG….2".
_PATTERN = rf"(?i)(?:^|[_|: ])(?:{_NAMES})(?:$|[-._|: ])"


def is_mitochondrial_or_spike_in(var: pd.DataFrame) -> Bools:
    """By human or mouse symbol or Ensembl ID, in the genes' names or in any column of text."""
    text = var.select_dtypes(exclude=["number", "bool"])
    found = np.zeros(len(var), dtype=bool)
    for names in [var.index.to_series(), *(column for _, column in text.items())]:
        found |= names.astype(str).str.contains(_PATTERN, na=False).to_numpy(dtype=bool)
    return found
