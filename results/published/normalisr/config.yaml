design: {slow_partitions: 100, replicates: 3, scored_genes: 10000, min_detection: 0.02,
  null_cells: 8472}
suite_settings:
  null_de:
    conditions: [random]
    tests: [linear, wilcoxon, edger_qlf, mast]
  logfc:
    tests: [linear, wilcoxon, edger_qlf, mast]
    cells: 8472
    genes: 20000
    plotted_genes: 5000
  embedding: {max_cells: 10000}
  runtime:
    conditions: [tests]
    test_cells: 4622
    contrasts: 100
    replicates: 1
    timed_tests: [linear, wilcoxon, edger_qlf, mast]
  screen_power:
    conditions: [single_guide]
    tests: [linear, wilcoxon, edger_qlf, mast]
  screen_null:
    tests: [linear]
    exact: false
  screen_regulation: {exact: false, plotted_points: 5000}
  network:
    organism: human
    kegg: true
    max_q: 0.05
    max_genes: 10000
    markers: []
    draw_major_component: true
method_definitions:
  magic:
    parameters: {components: 50}
  sctransform:
    parameters: {dispersion_scale: log_theta}
  sanity:
    parameters: {min_variance: 0.01, max_variance: 20, grid_points: 116}
  normalisr_qc:
    method: normalisr
    parameters: {remove_outliers: true}
dataset_definitions:
  adamson_unperturbed:
    methods: [normalisr, log1p_cpm, sctransform, baynorm, baynorm_mode, sanity, magic,
      dca, deepimpute, scdoc, drimpute, enimpute, log1p_cp10k, raw]
    suites: [null_de, null_coexpression, logfc, covariate_selection, embedding]
    stand_in: [pbmc3k, pbmc68k]
  adamson_timed:
    methods: [normalisr, log1p_cpm, sctransform, baynorm, baynorm_mode, sanity, magic,
      dca, deepimpute, scdoc, drimpute, enimpute, log1p_cp10k, raw]
    suites: [runtime]
    from: adamson_unperturbed
  adamson_single_guide:
    methods: [normalisr, log1p_cpm, sctransform, baynorm, baynorm_mode, sanity, magic,
      dca, deepimpute, scdoc, drimpute, enimpute, log1p_cp10k, raw]
    suites: [screen_power]
    title: Cells of adamson with one guide or none
    subset:
      assignment: [single, none]
    homogeneous: none
    stand_in: [papalexi_lowmoi, screen_low_moi]
  screen_low_moi:
    title: Simulated CRISPRi screen with about one guide a cell
    parameters: {infection: 0.017}
    from: screen_simulated
  melanoma_dysfunctional:
    methods: [normalisr, log1p_cpm, sctransform, baynorm, baynorm_mode, sanity, magic,
      dca, deepimpute, scdoc, drimpute, enimpute, log1p_cp10k, raw]
    suites: [null_de, null_coexpression, logfc, embedding]
  melanoma_t_cells:
    methods: [normalisr_qc]
    suites: [network]
    stand_in: [pbmc_facs_t, pbmc68k]
  pbmc_facs_t:
    contrast: [T cell, B cell]
    title: Bead-enriched blood cells, T cells against B cells
    subset:
      group: [T cell, B cell]
    qc: normalisr
    homogeneous: T cell
    from: pbmc_facs
  gasperini:
    methods: [normalisr]
    suites: [screen_null, screen_regulation]
    suite_settings:
      screen_regulation: {second_screen_dataset: gasperini_pilot, knockdown_dataset: encode_ddx3x,
        run_sceptre: true}
    stand_in: [gasperini_highmoi, screen_simulated]
  gasperini_pilot:
    methods: [normalisr]
    suites: [screen_null, screen_regulation]
    stand_in: [screen_simulated]
  pbmc3k: {qc: normalisr}
  pbmc_facs_b: {qc: normalisr}
datasets: [adamson_unperturbed, adamson_timed, adamson_single_guide, melanoma_dysfunctional,
  melanoma_t_cells, gasperini, gasperini_pilot]
methods: [normalisr, log1p_cpm, sctransform, baynorm, baynorm_mode, sanity, magic,
  scdoc, drimpute, enimpute, log1p_cp10k, raw, normalisr_qc]
suites: [null_de, null_coexpression, logfc, covariate_selection, embedding, runtime,
  screen_power, screen_null, screen_regulation, network]
tests: [linear, linear_depth, wilcoxon, edger_qlf, mast]
tested_methods:
  wilcoxon: [log1p_cp10k]
  edger_qlf: [raw]
  mast: [log1p_cpm]
seed: 1
time_limit: 86400.0
stand_ins: true
keep_normalized: false
full_size: true
figures: [normalisr]
suite_figures:
  normalisr/figS3:
    title: 'Normalisr, Fig. S3: choosing the covariates'
    suite: covariate_selection
    datasets: [adamson_unperturbed]
