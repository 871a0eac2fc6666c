"""A million cells that stay on disk. Times include the reading, and the aim is 16 GB."""

import sys
from functools import partial
from tempfile import TemporaryDirectory

from inputs import MILLION, in_case
from race import Race, Side, command, work_folder


def normalize_and_test(method, path):
    from anndata import read_h5ad

    import scnormbench as snb

    counts = read_h5ad(path, backed="r")
    return lambda: snb.de(snb.normalize(counts, method), in_case(counts), "linear")


def whole_command(name, options, out, path):
    def work():
        with TemporaryDirectory(dir=work_folder()) as scratch:
            words = name, path, *options.split(), "--out", out
            command(sys.executable, "-m", "scnormbench", *words, cwd=scratch)

    return work


COMMANDS = {
    "normalize": ("--method log1p_cp10k", "out.h5ad"),
    "run": ("--group group --cores 1", "out"),
}
RACES = [
    *(
        Race(f"{name} and linear", Side(MILLION, partial(normalize_and_test, name), by_path=True))
        for name in ("log1p_pf", "pflog", "normalisr", "isnorm", "pls_fuzzy")
    ),
    *(
        Race(f"scnormbench {name}", Side(MILLION, partial(whole_command, name, *how), by_path=True))
        for name, how in COMMANDS.items()
    ),
]
