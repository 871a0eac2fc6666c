"""A home folder that cannot be written to. Root writes anywhere, so here the home is a file."""

import os
import subprocess
import sys

import pytest

KERNEL = """from numba import njit

@njit(cache=True)
def one():
    return 1
"""
USE = """import scnormbench, kernel, matplotlib
kernel.one()
print(len(kernel.one.stats.cache_hits), kernel.one.stats.cache_path, matplotlib.get_cachedir())
"""
SHARE = """import pathlib, scnormbench.caches
print(*sorted(scnormbench.caches.shared_in(pathlib.Path("/out")).values()))
"""


@pytest.fixture
def python(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    (tmp_path / "tmp").mkdir()
    caches = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR", "NUMBA_CACHE_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in caches}
    environment |= {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path / "tmp")}

    def run(source, **variables):
        command = [sys.executable, "-c", source]
        finished = subprocess.run(
            command, cwd=tmp_path, env=environment | variables, capture_output=True, text=True
        )
        assert (finished.returncode, finished.stderr) == (0, "")
        return finished.stdout.split()

    return run


@pytest.mark.skipif(sys.platform != "linux", reason="numba follows XDG_CACHE_HOME only on Linux")
def test_the_next_process_finds_the_compiled_kernel_and_the_fonts(python):
    first, second = python(USE), python(USE)
    assert (first[0], second[0]) == ("0", "1")
    assert first[1:] == second[1:]


def test_a_run_shares_the_caches_unless_the_user_has_placed_them(python, tmp_path):
    assert python(SHARE) == ["/out", "/out/matplotlib"]
    assert python(SHARE, XDG_CACHE_HOME=str(tmp_path / "mine")) == []
    assert python(SHARE, HOME=str(tmp_path)) == []


def test_a_folder_that_others_can_write_to_is_not_used(python, tmp_path):
    planted = tmp_path / "tmp" / f"scnormbench-{os.getuid()}"
    planted.mkdir()
    planted.chmod(0o777)
    assert python("import os, scnormbench; print(os.environ['XDG_CACHE_HOME'])") != [str(planted)]
