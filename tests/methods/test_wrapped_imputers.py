import subprocess
import sys

import pytest
import yaml
from support import REPOSITORY

from scnormbench.methods.declaration import find_method

pytestmark = pytest.mark.parametrize("method", ["dca", "deepimpute"])


def test_the_environment_pins_the_declared_package(method):
    declaration = find_method(method)
    environment = yaml.safe_load((REPOSITORY / declaration.environment).read_text())
    packages = [entry.lower() for entry in environment["dependencies"][-1]["pip"]]
    assert environment["channels"] == ["conda-forge"]
    assert declaration.wraps.replace(" ", "==") in packages
    assert all("==" in entry for entry in packages)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["a.h5ad", "a.h5ad"], "overwrite"), (["a.h5ad", "b.h5ad", "seed=x"], "parameters are")],
)
def test_bad_arguments_get_one_line(method, arguments, message, tmp_path):
    command = [sys.executable, find_method(method).script, *arguments]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 1
    assert message in run.stderr
    assert run.stderr.count("\n") == 1
