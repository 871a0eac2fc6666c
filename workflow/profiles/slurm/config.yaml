# Needs the `cluster` extra. Add slurm_account and slurm_partition under default-resources if your
# site asks for them. See docs/cluster.md.
executor: slurm
jobs: 100
latency-wait: 60
# squeue works on every cluster; sacct needs an accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
default-resources:
  mem_mb: 4000
  runtime: 30
# One submission for a data set's preparation, and one for each method on it.
groups:
  counts: prepare
  design: prepare
  normalize: method
  score: method
