"""Normalize a matrix that stays on disk, and test every gene between two groups.

Each method runs in a process of its own. Prints its CPU seconds and its peak memory.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import anndata

import scnormbench as snb

METHODS = ["log1p_pf", "pflog", "normalisr", "isnorm", "pls_fuzzy"]


def measure(path: str, method: str) -> list[object]:
    counts = anndata.read_h5ad(path, backed="r")
    started = time.process_time()
    result = snb.normalize(counts, method)
    normalized = time.process_time()
    table = snb.de(result, counts.obs["group"] == "B", "linear")
    seconds = round(normalized - started, 1), round(time.process_time() - normalized, 1)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 // 10**6
    return [method, counts.n_obs, *seconds, peak_mb, (table["q"] < 0.05).sum()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", help="a file from benchmarks/matrices.py")
    parser.add_argument("methods", nargs="*", default=METHODS)
    given = parser.parse_args()
    print("method", "cells", "normalize_s", "test_s", "peak_mb", "discoveries", sep="\t")
    for name in given.methods:
        with ProcessPoolExecutor(1) as process:
            print(*process.submit(measure, given.path, name).result(), sep="\t", flush=True)
