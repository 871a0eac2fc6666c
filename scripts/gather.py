from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.gather import gather_tables

run_job(gather_tables)
