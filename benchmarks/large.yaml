# All cells of a large matrix through the core suites. With no group, all are of one type.
#     python benchmarks/matrices.py results/large.h5ad --cells 100000
#     scnormbench run --config benchmarks/large.yaml
datasets: [large]
dataset_definitions:
  large: {path: results/large.h5ad}
methods:
  - normalisr
  - isnorm
  - pflog
  - pls_fuzzy
  - log1p_cp10k
  - scran
  - sctransform
  - pearson_residuals
  - log1p_pf
  - log1p_cpm
  - relative_counts
  - raw
suites: [null_de, logfc, depth]
design: {replicates: 1, partitions: 20, scored_genes: 800, null_cells: 100000}
suite_settings:
  logfc: {conditions: [synthetic_null]}
out: results/large
