from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.score import score_method

run_job(score_method)
