# For `--sdm conda`: the locked Python stack in an environment of Snakemake's making.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
