from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.paper_figures import write_paper_figures

run_job(write_paper_figures)
