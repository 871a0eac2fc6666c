suite_settings:
  variance: {gene_cells: 5}
  monotonicity: {cells: 1000000}
  pseudobulk: {plotted_genes: 20000}
  knn: {replicates: 5, cells: 10000, walk_genes: 20000}
  pseudocount: {cells: 10000}
dataset_definitions:
  pflog:
    methods: [pflog, raw, relative_counts, sqrt, log1p, log1p_cp10k, log1p_cpm, scaled_log1p_cp10k,
      sctransform_v2, log1p_pf, seurat_clr]
    suites: [depth, variance, monotonicity]
  pflog_pbmc3k:
    stand_in: [pbmc3k]
  pflog_zheng_2017:
    stand_in: [zheng_ercc]
  pflog_10xv3_hek_293t:
    stand_in: [rnamix_celseq2]
  pflog_10xv3_nih_3t3:
    stand_in: [soumillon_bulk]
  pflog_10xv3_pbmc:
    stand_in: [kang_bcells]
  pflog_klein_2015:
    stand_in: [grun_smfish]
  angelidis:
    methods: [pflog, raw, relative_counts, sqrt, log1p, log1p_cp10k, log1p_cpm, scaled_log1p_cp10k,
      sctransform_v2, log1p_pf, pflog1ppf]
    suites: [cell_type]
    stand_in: [pbmc3k, pbmc68k]
  angelidis_young:
    methods: [pflog, raw, relative_counts, sqrt, log1p, log1p_cp10k, log1p_cpm, sctransform_v2,
      log1p_pf]
    suites: [cell_type]
    suite_settings:
      cell_type: {pairings: 200}
    title: Type 2 pneumocytes of young mice, Drop-seq
    subset:
      group: [Type_2_pneumocytes]
      age: [3m]
    from: angelidis
    stand_in: [kang_controls, pbmc68k]
  angelidis_pseudobulk:
    methods: [pflog, log1p_cp10k, log1p_cpm, log1p_pf, pflog_fixed_k]
    suites: [pseudobulk]
    suite_settings:
      pseudobulk: {rows_are_samples: true}
    stand_in: [splat_samples]
  splat_samples:
    title: Splat simulation of 16 deep samples in two groups
    parameters: {n_cells: 16, lib_loc: 12}
    from: splat
  lung_pair:
    methods: [pflog, log1p_cp10k, log1p_pf]
    suites: [cross_depth]
  neuron1k:
    methods: [pflog, log1p_cp10k, log1p_cpm, log1p_pf]
    suites: [pseudocount]
  consistency:
    methods: [pflog, raw, log1p_cpm, sctransform_v2, log1p_pf, pflog1ppf, pearson_residuals,
      sanity, normalisr]
    suites: [knn]
    suite_settings:
      knn:
        conditions: [consistency]
  baron:
    methods: [pflog, raw, log1p_cpm, sctransform_v2, log1p_pf, pflog1ppf, pearson_residuals,
      sanity, normalisr]
    suites: [knn]
    suite_settings:
      knn:
        conditions: [linear_walk, random_walk, twelvefold]
  downsampling:
    methods: [pflog, raw, log1p_cpm, sctransform_v2, log1p_pf, pflog1ppf, pearson_residuals,
      sanity, normalisr]
    suites: [knn]
    suite_settings:
      knn:
        conditions: [downsampling]
  mcscrb:
    stand_in: [rnamix_celseq2, splat]
  smartseq3_sirna:
    suite_settings:
      knn: {downsampling_components: 50}
datasets: [pflog, angelidis, angelidis_young, angelidis_pseudobulk, lung_pair, neuron1k,
  consistency, baron, downsampling]
methods: [pflog, raw, relative_counts, sqrt, log1p, log1p_cp10k, log1p_cpm, scaled_log1p_cp10k,
  sctransform_v2, log1p_pf, seurat_clr, pflog1ppf, pflog_fixed_k, pearson_residuals,
  sanity, normalisr]
suites: [depth, variance, monotonicity, cell_type, pseudobulk, cross_depth, knn, pseudocount]
tests: [linear, linear_depth, welch, wilcoxon, nb_score, pseudobulk, pseudobulk_stable]
seed: 1
time_limit: 86400.0
stand_ins: true
keep_normalized: false
full_size: true
figures: [pflog]
suite_figures:
  pflog/fig_knn:
    title: PFlog, Note Fig. 6, consistency
    suite: knn
    datasets: [consistency_.*]
  pflog/fig_knn_2:
    title: PFlog, Note Fig. 6, simulation
    suite: knn
    datasets: [baron]
  pflog/fig_knn_3:
    title: PFlog, Note Fig. 6, downsampling
    suite: knn
    datasets: [mcscrb, smartseq3_.*]
  pflog/fig_sweep:
    title: PFlog, Note Figs. 2 and 3
    suite: pseudocount
    datasets: [neuron1k]
