from pathlib import Path

from scnormbench.pipeline import launch
from scnormbench.pipeline.wiring import Wiring

ROOT = Path(workflow.basedir)


configfile: ROOT / "config/config.yaml"


PLAN = launch.plan_or_exit(config)
JOBS = Wiring(PLAN)


# Every path below, and Snakemake's record of what is up to date, lies in the output folder.
workdir: PLAN.out


wildcard_constraints:
    dataset="[^/]+",
    method="[^/]+",


rule all:
    input:
        "report.html",
        JOBS.deliverables(),
    default_target: True


include: "workflow/rules/counts.smk"
include: "workflow/rules/benchmark.smk"
include: "workflow/rules/report.smk"


onstart:
    launch.lock_or_exit(PLAN.out)


onsuccess:
    launch.print_summary(PLAN.out)
