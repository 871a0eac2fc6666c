from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.fetch import download_dataset

run_job(download_dataset)
