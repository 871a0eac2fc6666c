import shutil
import subprocess

import pytest
from harness import run_suite
from support import toy_counts


def has_r_package(name):
    check = ["Rscript", "-e", f"quit(status = system.file(package = '{name}') == '')"]
    return shutil.which("Rscript") and subprocess.run(check).returncode == 0


def test_controls(tmp_path):
    run = run_suite("fidelity", tmp_path, toy_counts(), methods=["log1p_pf"])
    assert run.value("positive_control", "max_difference") < 1e-12
    assert run.value("negative_control", "rms_difference") > 0.3


def test_our_tmm_against_r(tmp_path):
    if not has_r_package("edgeR"):
        pytest.skip("needs R with edgeR")
    run = run_suite("fidelity", tmp_path, toy_counts(), methods=["tmm_original"])
    assert run.value("tmm_original", "max_log_factor_difference") < 0.05
    assert run.value("tmm_original", "rms_difference") < 1e-3
