"""Choosing the counts among the matrices of one file."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from scnormbench.errors import InputError, unknown_name
from scnormbench.matrix.validation import check_counts, is_whole
from scnormbench.reading.parsed import Parsed

# They may be whole numbers, but are a part or a model of the counts.
_NOT_THE_COUNTS = r"(?i)unspliced|ambiguous|nascent|corrected|SCT|impute|binar|ADT|HTO"


def names_counts(name: str) -> bool:
    last = re.split(r"[/$]", name)[-1]
    pattern = r"(?i)((raw|umi|read|rna)[_. ]?)?(counts?|umis?)([_. ]?(raw|rna|matrix))?|raw"
    return re.fullmatch(pattern, last) is not None


def choose_layer(
    path: Path, layers: Mapping[str, Callable[[], Parsed]], wanted: str | None, main: str = ""
) -> Parsed:
    """The layer asked for; else one named as counts, whole numbers, or estimates, in that order."""
    if wanted is not None:
        if wanted not in layers:
            raise unknown_name("layer", wanted, layers)
        return layers[wanted]()
    names = [name for name in layers if not re.search(_NOT_THE_COUNTS, name)] or list(layers)
    refusals, chosen = [], None
    for name in sorted(names, key=lambda name: not names_counts(name)):
        try:
            parsed = layers[name]()
            check_counts(parsed.matrix, name if len(layers) > 1 else str(path))
        except InputError as refusal:
            refusals.append(refusal)
            continue
        if names_counts(name) or is_whole(parsed.matrix.data):
            chosen = name, parsed
            break
        chosen = chosen or (name, parsed)
    if chosen is None:
        if len(layers) == 1:
            raise refusals[0]
        reason = f": {refusals[0]}" if refusals else ""
        raise InputError(f"{path} has no raw counts in {', '.join(names) or 'it'}{reason}")
    if chosen[0] != main and len(layers) > 1:
        chosen[1].notes.append(f"counts are from {chosen[0]!r}")
    return chosen[1]
