from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.controls import score_controls

run_job(score_controls)
