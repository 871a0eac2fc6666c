# Simulated data sets. Keys: docs/config.md. Models: docs/simulations.md.

# `splat_indrop` with a fifteenth of the genes. Each has five times the reads, so that enough are
# detected in nearly all cells for ISnorm, even after thinning.
splat:
  title: Splat simulation, 400 cells and 1,000 genes, 30% of them changed in one of two groups
  citation: Zappia et al. 2017 (model); Lin et al. 2020 (setting)
  simulator: splat
  group: group
  homogeneous: group1
  contrast: [group2, group1]
  parameters:
    n_cells: 400
    n_genes: 1000
    group_shares: [0.5, 0.5]
    de_prob: [0, 0.3]
    de_loc: 1
    de_scale: 0.4
    mean_shape: 0.719
    mean_rate: 0.5073
    lib_loc: 9.44
    lib_scale: 0.6145
    out_prob: 0.02087
    out_loc: 3.786
    out_scale: 0.7061
    bcv_common: 0.1063
    bcv_df: 499.9
