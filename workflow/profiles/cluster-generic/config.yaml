# Needs the `cluster` extra. Copy this folder and put your scheduler's commands in place of
# Slurm's. See docs/cluster.md.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  sbatch --parsable --cpus-per-task {threads} --mem {resources.mem_mb} --time {resources.runtime}
  --output logs/cluster-%j.log
cluster-generic-cancel-cmd: scancel
jobs: 100
latency-wait: 60
default-resources:
  mem_mb: 4000
  runtime: 30
groups:
  counts: prepare
  design: prepare
  normalize: method
  score: method
