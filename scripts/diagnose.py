from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.diagnose import write_diagnosis

run_job(write_diagnosis)
