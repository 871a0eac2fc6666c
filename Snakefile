import gc
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from scnormbench.pipeline import launch, out_folder, resources
from scnormbench.pipeline.wiring import Wiring

ROOT = Path(workflow.basedir)
# Planning a large run makes millions of objects that stay, and Python would keep searching them.
gc.set_threshold(100_000)


configfile: ROOT / "config/config.yaml"


PLAN = launch.plan_or_exit(config, is_cluster_job=workflow.remote_exec)
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
JOBS = Wiring(PLAN, uses_conda=USES_CONDA)


# Every path below, and Snakemake's record of what is up to date, lies in the output folder.
workdir: PLAN.out


wildcard_constraints:
    dataset="[^/]+",
    method="[^/]+",


rule all:
    default_target: True
    input:
        "report.html",
        JOBS.deliverables(),


include: "workflow/rules/scheduler.smk"
include: "workflow/rules/counts.smk"
include: "workflow/rules/gene_sets.smk"
include: "workflow/rules/benchmark.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/papers.smk"
include: "workflow/rules/advice.smk"


onstart:
    launch.lock_or_exit(PLAN.out)
    out_folder.remove_earlier_advice(PLAN)
    if USES_CONDA:
        launch.expose_package(PLAN.out)


onsuccess:
    launch.finish(PLAN)
