from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.counts import write_counts

run_job(write_counts)
