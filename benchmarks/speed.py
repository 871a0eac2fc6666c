"""Time methods and tests beside the packages that they stand in for, and compare the outputs.

    python benchmarks/matrices.py speed.h5ad --cells 2000 --genes 5000 --depth 8258 --sigma 1.55
    python benchmarks/speed.py speed.h5ad [--only scran wilcoxon]

The matrix needs `obs["group"]` with two values. Each side runs in a process of its own, on one
thread. Imports, reading, writing and compilation are not timed. A Python side gives the median of
up to 25 runs; an R side runs once. A peer that is not installed gets a row without figures.
"""

import argparse
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from anndata import read_h5ad
from scipy import sparse

from scnormbench.methods.r_exchange import write_input

R_SIDES, PYTHON_SIDES = (Path(__file__).with_name(f"speed_sides.{end}") for end in ("R", "py"))
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
COLUMNS = (
    *("ours", "peer", "ours_cpu_s", "peer_cpu_s", "ratio", "target", "met"),
    *("ours_peak_mb", "peer_peak_mb", "ours_added_mb", "peer_added_mb"),
    *("compared", "rms_difference", "max_difference"),
)
ON_ONE_SCALE = {
    "log factor": lambda factors: np.log(factors) - np.log(factors).mean(),
    "log10 p": lambda p: np.log10(np.maximum(p, 1e-300)),
    "value": lambda values: values,
}


@dataclass(frozen=True)
class Race:
    peer: str
    target: float
    compared: str


RACES = {
    "scran": Race("R scran", 10, "log factor"),
    "sctransform": Race("R sctransform", 4, "value"),
    "sctransform_v2": Race("R sctransform", 4, "value"),
    "edger_qlf": Race("R edgeR", 3, "log10 p"),
    "normalisr": Race("normalisr", 4, "log10 p"),
    "log1p_cp10k": Race("scanpy", 1, "value"),
    "pearson_residuals": Race("scanpy", 1, "value"),
    "wilcoxon": Race("scanpy", 1, "log10 p"),
}


def write_inputs(matrix: Path, folder: Path) -> None:
    data = read_h5ad(matrix)
    data.obs["case"] = data.obs["group"] == data.obs["group"].astype(str).max()
    write_input(data, folder)
    sparse.save_npz(folder / "counts.npz", sparse.csr_matrix(data.X), compressed=False)
    np.save(folder / "case.npy", data.obs["case"].to_numpy())


def run_side(side: str, name: str, inputs: Path) -> tuple[dict[str, str], np.ndarray]:
    """The figures that the side noted, and its output."""
    in_r = side == "peer" and RACES[name].peer.startswith("R ")
    with TemporaryDirectory() as folder:
        program = ["Rscript", R_SIDES] if in_r else [sys.executable, "-P", PYTHON_SIDES]
        command = [*program, inputs, folder, name, *([] if in_r else [side])]
        subprocess.run(command, check=True, env=os.environ | ONE_THREAD, stdout=sys.stderr)
        figures = {file.stem: file.read_text().strip() for file in Path(folder).glob("*.txt")}
        return figures, np.fromfile(Path(folder, "output.bin"))


def race_row(name: str, inputs: Path) -> dict[str, object]:
    race = RACES[name]
    row: dict[str, object] = {"ours": name, "peer": race.peer, "target": race.target}
    try:
        peer, theirs = run_side("peer", name, inputs)
    except (FileNotFoundError, subprocess.CalledProcessError):
        print(f"{name}: {race.peer} did not run; is it installed?", file=sys.stderr)
        return row
    own, ours = run_side("ours", name, inputs)
    for side, figures in (("ours", own), ("peer", peer)):
        row[f"{side}_cpu_s"] = f"{float(figures['cpu_seconds']):.3g}"
        row |= {f"{side}_{key}": figures.get(key, "") for key in ("peak_mb", "added_mb")}
    ratio = float(peer["cpu_seconds"]) / float(own["cpu_seconds"])
    # R's NA is a NaN that signals.
    with np.errstate(invalid="ignore"):
        gaps = np.abs(ON_ONE_SCALE[race.compared](ours) - ON_ONE_SCALE[race.compared](theirs))
    return row | {
        "peer": f"{race.peer} {peer['version']}",
        "ratio": f"{ratio:.1f}",
        "met": "yes" if ratio >= race.target else "no",
        "compared": race.compared,
        "rms_difference": f"{np.sqrt(np.nanmean(gaps**2)):.1e}",
        "max_difference": f"{np.nanmax(gaps):.1e}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("matrix", type=Path)
    parser.add_argument("--only", nargs="+", choices=RACES, default=list(RACES))
    given = parser.parse_args()
    if not given.matrix.is_file():
        parser.error(f"{given.matrix} does not exist; benchmarks/matrices.py makes one")
    with TemporaryDirectory() as scratch:
        inputs = Path(scratch, "inputs")
        write_inputs(given.matrix, inputs)
        print(*COLUMNS, sep="\t")
        for name in given.only:
            row = race_row(name, inputs)
            print(*(row.get(column, "") for column in COLUMNS), sep="\t", flush=True)


if __name__ == "__main__":
    main()
