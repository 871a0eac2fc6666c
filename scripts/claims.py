from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.claims import write_claims

run_job(write_claims)
