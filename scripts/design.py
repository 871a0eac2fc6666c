from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.design import write_cases

run_job(write_cases)
