"""A cap on memory, and a job that is killed, in one real run."""

import re
import subprocess
import sys

import pytest
from support import toy_counts

from scnormbench.cli.main import main
from scnormbench.pipeline.resources import BASE_MB
from scnormbench.tables import read_table

# Dies as if for memory until its third attempt.
HUNGRY = """import os, pathlib, shutil, sys
attempts = pathlib.Path(__file__).with_name("attempts")
with attempts.open("a") as file:
    file.write("x")
if len(attempts.read_text()) < 3:
    os.kill(os.getpid(), 9)
shutil.copy(sys.argv[1], sys.argv[2])
"""
# Room for two first attempts, but not for one beside a retry, and too little for a third attempt.
CAP = round(2.5 * BASE_MB)
EVENT = re.compile(
    r"rule (?P<rule>\w+):\n(?:    .*\n)*?    jobid: (?P<started>\d+)\n"
    r"(?:    .*\n)*?    resources: .*mem_mb=(?P<memory>\d+)"
    r"|(?:Finished jobid:|Trying to restart job) (?P<ended>\d+)"
)


def test_a_killed_job_gets_more_memory_and_the_jobs_together_keep_to_the_cap(tmp_path):
    toy_counts().write_h5ad(tmp_path / "counts.h5ad")
    (tmp_path / "hungry.py").write_text(HUNGRY)
    command = [
        *(sys.executable, "-m", "scnormbench", "run", "counts.h5ad", "--out", "out"),
        *("--methods", "./hungry.py,raw,sqrt", "--suites", "depth", "--cores", "8"),
        *("--resources", f"mem_mb={CAP}", "--", "--prioritize", "work/runs/counts/hungry.tsv"),
        *("--until", "gather"),
    ]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    assert set(read_table(tmp_path / "out" / "runs.tsv")["status"]) == {"ok"}

    log = (tmp_path / "out" / "logs" / "snakemake.log").read_text()
    running, at_once, asked = {}, [], {}
    for event in EVENT.finditer(log):
        if event["ended"]:
            del running[event["ended"]]
        else:
            running[event["started"]] = int(event["memory"])
            asked.setdefault(event["started"], []).append(int(event["memory"]))
            at_once.append(list(running.values()))
    first, second, third = max(asked.values(), key=len)
    assert (second, third) == (pytest.approx(2 * first, abs=1), CAP)
    assert max(map(sum, at_once)) == CAP
    assert max(map(len, at_once)) == 2
    assert re.search(r"Provided resources: .*downloads=", log)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--resources", "mem=8G"], "as in mem_mb=8000"),
        (["--profile", "slrum"], "slurm, cluster-generic or a folder"),
        (["--sdm", "conda"], "needs conda"),
    ],
)
def test_a_mistaken_option_is_one_line(options, message, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert main(["run", "--out", str(tmp_path), *options]) == 2
    assert message in capsys.readouterr().err
