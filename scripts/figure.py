from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.figure import write_figures

run_job(write_figures)
