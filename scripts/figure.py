from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.figure import draw_suite

run_job(draw_suite)
