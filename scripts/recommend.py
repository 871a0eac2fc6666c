from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.recommend import write_recommendation

run_job(write_recommendation)
