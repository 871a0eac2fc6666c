from scnormbench.pipeline.job import run_job
from scnormbench.pipeline.jobs.gene_sets import download_gene_sets

run_job(download_gene_sets)
