"""Running Snakemake for a plan, and showing only what a user needs of its output."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import NamedTemporaryFile

import psutil
from tqdm import tqdm

from scnormbench import caches
from scnormbench.errors import InputError
from scnormbench.paths import ROOT
from scnormbench.pipeline.job import ERROR_PREFIX, NOTE_PREFIX
from scnormbench.pipeline.launch import INCOMPLETE
from scnormbench.pipeline.plan import Plan

_PROGRESS = re.compile(r"(\d+) of (\d+) steps \(.*\) done|^total\s+(\d+)$")
_FAILED_LOG = re.compile(r"log: ([^\s,]+)(?:, \S+)* \(check log file")
TAIL_LINES = 25


def run_snakemake(plan: Plan, options: list[str], *, verbose: bool) -> int:
    log = plan.out / "logs" / "snakemake.log"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {plan.out}: {error.strerror}") from error
    # In the output folder, because cluster jobs read it too.
    with NamedTemporaryFile("w", suffix=".json", prefix="config.", dir=log.parent) as config:
        json.dump(plan.config, config)
        config.flush()
        command = [
            *(sys.executable, "-P", "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")),
            *("--workflow-profile", str(ROOT / "profiles" / "default")),
            *("--configfile", config.name, *options),
        ]
        with subprocess.Popen(
            command,
            cwd=plan.out,
            env=os.environ | caches.shared_in(plan.out / "work" / "cache"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process:
            # SIGTERM would make Snakemake wait for its jobs; SIGINT makes it stop them.
            signal.signal(signal.SIGTERM, lambda *_: _interrupt(process.pid))
            signal.signal(signal.SIGINT, lambda *_: None)
            assert process.stdout is not None
            lines = _follow(process.stdout, log, verbose=verbose)
    if process.returncode not in (0, INCOMPLETE) and not verbose:
        _explain(lines, log)
    return process.returncode


def _interrupt(pid: int) -> None:
    snakemake = psutil.Process(pid)
    for process in (snakemake, *snakemake.children(recursive=True)):
        process.send_signal(signal.SIGINT)


def _follow(output: Iterable[str], log: Path, *, verbose: bool) -> list[str]:
    lines: list[str] = []
    bar = None
    with log.open("w", encoding="utf-8", buffering=1) as file:
        for line in output:
            file.write(line)
            if verbose:
                print(line, end="", file=sys.stderr)
            elif line.startswith((NOTE_PREFIX, ERROR_PREFIX)) and line not in lines:
                tqdm.write(line, sys.stderr, end="")
            elif line.startswith("Nothing to be done"):
                print("Nothing to be done: the results are up to date.", file=sys.stderr)
            elif progress := _PROGRESS.search(line):
                done, total = int(progress[1] or 0), int(progress[2] or progress[3])
                if bar is None:
                    bar = tqdm(total=total, unit="job", leave=False, smoothing=0, disable=None)
                bar.update(done - bar.n)
                # Without a terminal there is no bar, so give a line for each tenth.
                if bar.disable and 10 * done % total < 10:
                    print(f"{done} of {total} jobs done", file=sys.stderr)
            lines.append(line)
    if bar is not None:
        bar.close()
    return lines


def _explain(lines: list[str], log: Path) -> None:
    """After a failure that no job put into words, show the evidence."""
    if any(line.startswith(ERROR_PREFIX) for line in lines):
        return
    job_logs = [log.parents[1] / found[1] for found in map(_FAILED_LOG.search, lines) if found]
    # A group names the logs of all its jobs, also of those that went well or never started.
    log = next((file for file in reversed(job_logs) if file.exists() and file.stat().st_size), log)
    tail = log.read_text(encoding="utf-8", errors="replace").splitlines()[-TAIL_LINES:]
    # What a job on a cluster says does not reach Snakemake's output.
    if tail and tail[-1].startswith(ERROR_PREFIX):
        print(tail[-1], file=sys.stderr)
        return
    print(
        *tail,
        f"{ERROR_PREFIX}the run stopped; the lines above end {log}",
        sep="\n",
        file=sys.stderr,
    )
