from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.overview import write_overview

run_job(write_overview)
