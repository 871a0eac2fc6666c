"""Working arrays that may be larger than memory."""

from tempfile import TemporaryFile

import numpy as np

from scnormbench.arrays import Floats

IN_MEMORY_ENTRIES = 40_000_000


def scratch_array(rows: int, columns: int) -> Floats:
    """Zeros. A large array is backed by a nameless file in `TMPDIR`, which goes when it does."""
    if rows * columns <= IN_MEMORY_ENTRIES:
        return np.zeros((rows, columns))
    with TemporaryFile() as file:
        return np.asarray(np.memmap(file, np.float64, "w+", shape=(rows, columns)))
