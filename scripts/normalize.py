from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.normalize import normalize_cases

run_job(normalize_cases)
