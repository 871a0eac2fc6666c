from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.report import write_report

run_job(write_report)
