# Figs. 1 to 3 of the PFlog paper, and the neighbour and sweep figures of its Supplementary Note.
# See docs/papers.md.

out: results/pflog
keep_normalized: false
figures: [pflog]
datasets:
  [pflog, angelidis, angelidis_young, angelidis_pseudobulk, lung_pair, neuron1k, consistency, baron,
   downsampling]
methods:
  [pflog, raw, relative_counts, sqrt, log1p, log1p_cp10k, log1p_cpm, scaled_log1p_cp10k,
   sctransform_v2, log1p_pf, seurat_clr, pflog1ppf, pflog_fixed_k, pearson_residuals, sanity,
   normalisr]
suites: [depth, variance, monotonicity, cell_type, pseudobulk, cross_depth, knn, pseudocount]
time_limit: 86400

suite_settings:
  variance: {gene_cells: 5}
  monotonicity: {cells: 1000000}
  pseudobulk: {plotted_genes: 20000}
  knn: {replicates: 5, cells: 10000, walk_genes: 20000}
  pseudocount: {cells: 10000}

dataset_definitions:
  pflog:
    methods:
      [pflog, raw, relative_counts, sqrt, log1p, log1p_cp10k, log1p_cpm, scaled_log1p_cp10k,
       sctransform_v2, log1p_pf, seurat_clr]
    suites: [depth, variance, monotonicity]
  # With stand-ins, each of these counts once in Fig. 1b. All are UMI counts.
  pflog_pbmc3k: {stand_in: [pbmc3k]}
  pflog_zheng_2017: {stand_in: [zheng_ercc]}
  pflog_10xv3_hek_293t: {stand_in: [rnamix_celseq2]}
  pflog_10xv3_nih_3t3: {stand_in: [soumillon_bulk]}
  pflog_10xv3_pbmc: {stand_in: [kang_bcells]}
  pflog_klein_2015: {stand_in: [grun_smfish]}
  angelidis:
    stand_in: [pbmc3k, pbmc68k]
    methods:
      [pflog, raw, relative_counts, sqrt, log1p, log1p_cp10k, log1p_cpm, scaled_log1p_cp10k,
       sctransform_v2, log1p_pf, pflog1ppf]
    suites: [cell_type]
  angelidis_young:
    title: Type 2 pneumocytes of young mice, Drop-seq
    from: angelidis
    subset: {group: [Type_2_pneumocytes], age: [3m]}
    stand_in: [kang_controls, pbmc68k]
    methods:
      [pflog, raw, relative_counts, sqrt, log1p, log1p_cp10k, log1p_cpm, sctransform_v2, log1p_pf]
    suites: [cell_type]
    suite_settings: {cell_type: {pairings: 200}}
  angelidis_pseudobulk:
    stand_in: [splat_samples]
    methods: [pflog, log1p_cp10k, log1p_cpm, log1p_pf, pflog_fixed_k]
    suites: [pseudobulk]
    suite_settings: {pseudobulk: {rows_are_samples: true}}
  splat_samples:
    title: Splat simulation of 16 deep samples in two groups
    from: splat
    parameters: {n_cells: 16, lib_loc: 12}
  lung_pair: {methods: [pflog, log1p_cp10k, log1p_pf], suites: [cross_depth]}
  neuron1k: {methods: [pflog, log1p_cp10k, log1p_cpm, log1p_pf], suites: [pseudocount]}
  consistency:
    methods: &neighbour_line_up
      [pflog, raw, log1p_cpm, sctransform_v2, log1p_pf, pflog1ppf, pearson_residuals, sanity,
       normalisr]
    suites: [knn]
    suite_settings: {knn: {conditions: [consistency]}}
  baron:
    methods: *neighbour_line_up
    suites: [knn]
    suite_settings: {knn: {conditions: [linear_walk, random_walk, twelvefold]}}
  downsampling:
    methods: *neighbour_line_up
    suites: [knn]
    suite_settings: {knn: {conditions: [downsampling]}}
  mcscrb: {stand_in: [rnamix_celseq2, splat]}
  smartseq3_sirna: {suite_settings: {knn: {downsampling_components: 50}}}

suite_figures:
  pflog/fig_knn: {title: "PFlog, Note Fig. 6, consistency", suite: knn, datasets: [consistency_.*]}
  pflog/fig_knn_2: {title: "PFlog, Note Fig. 6, simulation", suite: knn, datasets: [baron]}
  pflog/fig_knn_3: {title: "PFlog, Note Fig. 6, downsampling", suite: knn, datasets: [mcscrb, smartseq3_.*]}
  pflog/fig_sweep: {title: "PFlog, Note Figs. 2 and 3", suite: pseudocount, datasets: [neuron1k]}

with_stand_ins:
  leave_out: [sanity, normalisr, pearson_residuals]
  suite_settings:
    monotonicity: {cells: 100}
    cell_type: {agreement_cells: 200}
    knn: {replicates: 3, cells: 300, walk_genes: 1500, branch_cells: 100, neighbours: 20}
    pseudocount: {cells: 400, genes: 1500, sweep_points: 20}
  dataset_definitions:
    neuron1k: {max_cells: 800, methods: [pflog, log1p_cp10k]}
    consistency: &few {max_cells: 800, methods: [pflog, raw, log1p_pf]}
    baron: {<<: *few, suite_settings: {knn: {cells: 300, walk_genes: 1500}}}
    downsampling: *few
