"""Time a competition-aware screen, and optionally the `normalisr` package on the same counts.

    python benchmarks/screen.py
    python benchmarks/screen.py --cells 10000 --guides 300 --genes 1000 --package VENV/bin/python

Each step is a process of its own, so its CPU time and peak memory include reading its input.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse

GUIDES_PER_CELL = 30


def draw(folder: Path, cells: int, guides: int, genes: int) -> None:
    from scnormbench.methods.storage import write_anndata
    from scnormbench.simulation.screen import simulate

    targets = min(guides // 3, genes // 2)
    data = simulate(
        np.random.default_rng(0),
        n_cells=cells,
        n_genes=genes,
        n_targets=targets,
        n_enhancers=0,
        n_controls=guides - 2 * targets,
        infection=min(GUIDES_PER_CELL / guides, 0.2),
        regulated_share=10 / genes,
        off_target_share=3 / genes,
        mean_count=0.5,
    )
    del data.layers["log_share"], data.varm["guide_logfc"], data.varm["off_target"]
    write_anndata(data, folder / "counts.h5ad")
    sparse.save_npz(folder / "counts.npz", data.X, compressed=False)
    sparse.save_npz(folder / "guides.npz", data.obsm["guide_counts"], compressed=False)


def package(folder: Path) -> None:
    """Runs in the package's own environment."""
    import normalisr.normalisr as norm

    counts = sparse.load_npz(folder / "counts.npz").T.toarray()
    guides = sparse.load_npz(folder / "guides.npz").T.toarray() > 0
    power = norm.scaling_factor(counts)
    values, _, _, covariates = norm.lcpm(counts, nth=1)
    covariates = norm.normcov(covariates)
    weights = norm.compute_var(values, covariates)
    values, covariates = norm.normvar(values, covariates, weights, power, nth=1)
    np.save(folder / "p.npy", norm.de(guides * 1.0, values, covariates, single=4, nth=1)[0])


def timed(name: str, *command: object) -> None:
    started, process = time.monotonic(), subprocess.Popen(list(map(str, command)))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name} failed")
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - started
    print(f"{name}: {cpu:.1f} CPU s, {wall:.0f} s wall, {usage.ru_maxrss / 2**20:.2f} GB peak")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cells", type=int, default=50_000)
    parser.add_argument("--guides", type=int, default=3_000)
    parser.add_argument("--genes", type=int, default=5_000)
    parser.add_argument("--package", metavar="PYTHON", help="a Python that has normalisr")
    parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.step:
        name, folder = given.step[0], Path(given.step[1])
        if name == "draw":
            draw(folder, given.cells, given.guides, given.genes)
        else:
            package(folder)
        return
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # -P keeps this folder off the import path.
        timed("simulation", sys.executable, "-P", *sys.argv, "--step", "draw", folder)
        options = ["--mode", "aware", "--min-cells", 1, "--min-share", 0, "--max-q", 0.2]
        command = [sys.executable, "-m", "scnormbench", "screen", folder / "counts.h5ad"]
        timed("scnormbench screen", *command, *options, "--out", folder / "out")
        if given.package:
            from scnormbench.screens.result import read_screen

            timed("normalisr", given.package, "-P", __file__, "--step", "package", folder)
            p = read_screen(folder / "out" / "screen.h5ad").p, np.load(folder / "p.npy")
            ours, theirs = np.log10(np.maximum(p, 1e-300))
            print(f"Largest difference in log10 p: {np.abs(ours - theirs).max():.1e}")


if __name__ == "__main__":
    main()
