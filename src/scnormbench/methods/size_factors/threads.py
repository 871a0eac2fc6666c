"""Sharing a compiled kernel's work among the rule's threads.

numba's own parallel loops would do the same, but take several times as long to compile.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

from numba import config

# Items differ in cost, so a thread that finishes early should find another share.
SHARES_A_THREAD = 8


def in_threads(kernel: Callable[..., None], length: int, *arguments: Any) -> None:
    """Call `kernel(first, last, *arguments)` on shares of `range(length)`.

    There are `NUMBA_NUM_THREADS` threads. The kernel must release the GIL and treat each item
    alone, so that its results do not depend on their number.
    """
    threads = min(config.NUMBA_NUM_THREADS, length)
    if threads <= 1:
        kernel(0, length, *arguments)
        return
    shares = min(length, SHARES_A_THREAD * threads)
    ends = [length * share // shares for share in range(shares + 1)]
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda share: kernel(*share, *arguments), pairwise(ends)))
