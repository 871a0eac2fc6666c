"""The Python sides of speed.py: python speed_sides.py IN_FOLDER OUT_FOLDER NAME ours|peer

A side takes sparse counts and the case cells, prepares its input, and returns the work to time.
It imports only what it uses, so that its peak memory is its own.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

Work = Callable[[], Any]

WARM_UP_CELLS = 300
MOST_RUNS, ENOUGH_SECONDS = 25, 6


def our_method(method: str, counts: sparse.csr_matrix, case: np.ndarray) -> Work:
    """Size factors where there are some. Otherwise every value, as the peers return them all."""
    from anndata import AnnData

    import scnormbench as snb
    from scnormbench.matrix.values import Stored

    def work() -> Any:
        result = snb.normalize(data, method)
        if method == "scran":
            return result.size_factors
        # Stored values exist already, and `whole` would only copy them.
        values = (
            result.values.matrix if isinstance(result.values, Stored) else result.values.whole()
        )
        return values, result.counts.var.index.astype(int)

    data = AnnData(counts)
    return work


def our_test(method: str, test: str, counts: sparse.csr_matrix, case: np.ndarray) -> Work:
    """The normalization is timed where the peer's is."""
    from anndata import AnnData

    import scnormbench as snb

    data = AnnData(counts)
    if method == "log1p_cp10k":
        result = snb.normalize(data, method)
        return lambda: snb.de(result, case, test)["p"]
    return lambda: snb.de(snb.normalize(data, method), case, test)["p"]


def normalisr_package(counts: sparse.csr_matrix, case: np.ndarray) -> Work:
    from normalisr import normalisr as package

    def work() -> Any:
        log_cpm, _, _, covariates = package.lcpm(reads, nth=1)
        covariates = package.normcov(covariates)
        weights = package.compute_var(log_cpm, covariates)
        power = package.scaling_factor(reads)
        values, covariates = package.normvar(log_cpm, covariates, weights, power, nth=1)[:2]
        return package.de(case[None] * 1.0, values, covariates, nth=1)[0]

    # The package takes only a dense array.
    reads = counts.T.astype(np.int32).toarray(order="C")
    return work


def scanpy_log1p(counts: sparse.csr_matrix, case: np.ndarray) -> Work:
    import scanpy as sc

    def work() -> Any:
        values = sc.pp.normalize_total(data, target_sum=1e4, inplace=False)["X"]
        return sc.pp.log1p(values), np.arange(data.n_vars)

    data = sc.AnnData(counts)
    return work


def scanpy_residuals(counts: sparse.csr_matrix, case: np.ndarray) -> Work:
    import scanpy as sc

    data, residuals = sc.AnnData(counts), sc.experimental.pp.normalize_pearson_residuals
    return lambda: (residuals(data, inplace=False)["X"], np.arange(data.n_vars))


def scanpy_wilcoxon(counts: sparse.csr_matrix, case: np.ndarray) -> Work:
    import scanpy as sc

    def work() -> Any:
        sc.tl.rank_genes_groups(data, "case", groups=["True"], method="wilcoxon", tie_correct=True)
        return sc.get.rank_genes_groups_df(data, "True").set_index("names")["pvals"][data.var_names]

    data = sc.AnnData(counts.astype(np.float64), obs={"case": case.astype(str)})
    data.strings_to_categoricals()
    sc.pp.normalize_total(data, target_sum=1e4)
    sc.pp.log1p(data)
    return work


OUR_TESTS = {
    "edger_qlf": partial(our_test, "raw", "edger_qlf"),
    "normalisr": partial(our_test, "normalisr", "linear"),
    "wilcoxon": partial(our_test, "log1p_cp10k", "wilcoxon"),
}
PEERS = {
    "normalisr": ("normalisr", normalisr_package),
    "log1p_cp10k": ("scanpy", scanpy_log1p),
    "pearson_residuals": ("scanpy", scanpy_residuals),
    "wilcoxon": ("scanpy", scanpy_wilcoxon),
}


def measure(work: Work) -> tuple[dict[str, object], Any]:
    """Median CPU time, and the first run's peak memory: the whole process's, and what it added."""
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = memory_mb("VmRSS")
    figures: dict[str, object] = {}
    seconds: list[float] = []
    while len(seconds) < MOST_RUNS and sum(seconds) < ENOUGH_SECONDS:
        output, started = None, time.process_time()
        output = work()
        seconds.append(time.process_time() - started)
        peak = memory_mb("VmHWM")
        figures = figures or {"peak_mb": peak, "added_mb": peak - before}
    return figures | {"cpu_seconds": np.median(seconds)}, output


def memory_mb(field: str) -> int:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) // 1024


def as_array(output: Any, shape: tuple[int, int]) -> np.ndarray:
    """A matrix comes with the positions of its genes. The other genes are NaN."""
    if not isinstance(output, tuple):
        return np.asarray(output, dtype=np.float64)
    values, genes = output
    array = np.full(shape, np.nan)
    array[:, genes] = values.toarray() if sparse.issparse(values) else values
    return array


def main(inputs: Path, folder: Path, name: str, side: str) -> None:
    ours = "scnormbench", OUR_TESTS.get(name, partial(our_method, name))
    package, prepare = PEERS[name] if side == "peer" else ours
    counts, case = sparse.load_npz(inputs / "counts.npz"), np.load(inputs / "case.npy")
    few = np.arange(0, len(case), max(1, len(case) // WARM_UP_CELLS))
    sample = counts[few]
    prepare(sample[:, np.flatnonzero(sample.getnnz(axis=0))[:1000]], case[few])()
    del sample
    figures, output = measure(prepare(counts, case))
    for key, figure in (figures | {"version": version(package)}).items():
        (folder / f"{key}.txt").write_text(f"{figure}\n")
    as_array(output, counts.shape).tofile(folder / "output.bin")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
