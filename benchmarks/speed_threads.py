"""Wall time of the methods with threaded kernels, on one thread and on more.

    python benchmarks/speed_threads.py speed.h5ad [--threads 2]

It needs as many idle cores as threads. The two sides take turns, so that a drift in the machine's
speed affects both. A gain is the median over the rounds, after one that compiles.
"""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from anndata import read_h5ad

import scnormbench as snb

METHODS = ("isnorm", "scran", "pls_fuzzy", "sckwarn")
ROUNDS = 7

read_once = cache(read_h5ad)


def timed_factors(matrix: Path, method: str) -> tuple[float, np.ndarray]:
    data, started = read_once(matrix), time.perf_counter()
    factors = snb.normalize(data, method).size_factors
    return time.perf_counter() - started, factors


def process_with(threads: int) -> ProcessPoolExecutor:
    """Started with the variables that a rule sets."""
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")})
    os.environ["NUMBA_NUM_THREADS"] = str(threads)
    process = ProcessPoolExecutor(1, get_context("spawn"))
    process.submit(int).result()
    return process


def compare(sides: list[ProcessPoolExecutor], matrix: Path, method: str) -> list[str]:
    rounds = [
        [side.submit(timed_factors, matrix, method).result() for side in sides]
        for _ in range(1 + ROUNDS)
    ]
    seconds = np.array([[wall for wall, _ in pair] for pair in rounds[1:]])
    gains = np.quantile(seconds[:, 0] / seconds[:, 1], [0.5, 0, 1])
    same = all(np.array_equal(alone, shared) for (_, alone), (_, shared) in rounds)
    figures = [f"{figure:.2f}" for figure in (*np.median(seconds, axis=0), *gains)]
    return [method, *figures, "yes" if same else "no"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("matrix", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    given = parser.parse_args()
    if not given.matrix.is_file():
        parser.error(f"{given.matrix} does not exist; benchmarks/matrices.py makes one")
    if given.threads < 2:
        parser.error("--threads must be at least 2")
    walls = "wall_s_1", f"wall_s_{given.threads}"
    print("method", *walls, "gain", "least", "most", "identical", sep="\t")
    with process_with(1) as alone, process_with(given.threads) as shared:
        for method in METHODS:
            print(*compare([alone, shared], given.matrix, method), sep="\t", flush=True)


if __name__ == "__main__":
    main()
