"""Wall time of the methods with threaded kernels, on one thread and on more.

    python benchmarks/speed_threads.py speed.h5ad [--threads 2]

It needs as many idle cores as threads. Each time is the best of three, after compilation.
"""

import argparse
import os
import timeit
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from anndata import read_h5ad

import scnormbench as snb

METHODS = ("isnorm", "scran", "pls_fuzzy", "sckwarn")


def timed_factors(matrix: Path, method: str) -> tuple[float, np.ndarray]:
    data = read_h5ad(matrix)
    factors = snb.normalize(data, method).size_factors
    return min(timeit.repeat(lambda: snb.normalize(data, method), number=1, repeat=3)), factors


def on_threads(matrix: Path, threads: int) -> list[tuple[float, np.ndarray]]:
    """In a new process, with the variables that a rule sets."""
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")})
    os.environ["NUMBA_NUM_THREADS"] = str(threads)
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return list(process.map(timed_factors, [matrix] * len(METHODS), METHODS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("matrix", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    given = parser.parse_args()
    if not given.matrix.is_file():
        parser.error(f"{given.matrix} does not exist; benchmarks/matrices.py makes one")
    if given.threads < 2:
        parser.error("--threads must be at least 2")
    runs = on_threads(given.matrix, 1), on_threads(given.matrix, given.threads)
    print("method", "wall_s_1", f"wall_s_{given.threads}", "gain", "identical", sep="\t")
    for method, (alone, first), (shared, second) in zip(METHODS, *runs, strict=True):
        same = "yes" if np.array_equal(first, second) else "no"
        print(method, f"{alone:.2f}", f"{shared:.2f}", f"{alone / shared:.2f}", same, sep="\t")


if __name__ == "__main__":
    main()
