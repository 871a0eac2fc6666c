# What Snakemake's scheduler needs in order to group jobs and keep to its limits.

from snakemake.jobs import Job

from scnormbench.fetching.cache import DOWNLOADS_AT_ONCE

# Not in a profile, whose limits are all dropped once the user gives one with --resources.
if "downloads" not in workflow.global_resources:
    workflow.register_resource("downloads", DOWNLOADS_AT_ONCE)


def on_cluster(group):
    """A local run ignores groups, but its dry run would spend time forming them."""
    return group if workflow.resource_settings.nodes else None


def start_attempt(job, attempt, *, as_snakemake=Job.attempt.fset):
    """Snakemake 9.27 would set aside for a retry only the memory of the first attempt."""
    as_snakemake(job, attempt)
    job._scheduler_resources = None


Job.attempt = Job.attempt.setter(start_attempt)
