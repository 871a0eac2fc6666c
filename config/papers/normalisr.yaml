# Figs. 2 to 7 and S3 of the Normalisr paper. See docs/papers.md.
# dca and deepimpute run only with `--sdm conda`. enimpute has two of the paper's five members.

out: results/normalisr
keep_normalized: false
figures: [normalisr]
datasets:
  - adamson_unperturbed
  - adamson_timed
  - adamson_single_guide
  - melanoma_dysfunctional
  - melanoma_t_cells
  - gasperini
  - gasperini_pilot
methods:
  [normalisr, log1p_cpm, sctransform, baynorm, baynorm_mode, sanity, magic, dca, deepimpute, scdoc,
   drimpute, enimpute, log1p_cp10k, raw, normalisr_qc]
suites:
  [null_de, null_coexpression, logfc, covariate_selection, embedding, runtime, screen_power,
   screen_null, screen_regulation, network]
tests: [linear, linear_depth, wilcoxon, edger_qlf, mast]
# These three pairs are the paper's Seurat, edgeR and MAST.
tested_methods: {wilcoxon: [log1p_cp10k], edger_qlf: [raw], mast: [log1p_cpm]}
time_limit: 86400

method_definitions:
  magic: {parameters: {components: 50}}
  sctransform: {parameters: {dispersion_scale: log_theta}}
  sanity: {parameters: {min_variance: 0.01, max_variance: 20, grid_points: 116}}
  # The paper drops outlier cells for its network alone.
  normalisr_qc: {method: normalisr, parameters: {remove_outliers: true}}

design:
  partitions: 100
  slow_partitions: 100
  replicates: 3  # the paper draws one null, which would give no interval
  scored_genes: 10000
  min_detection: 0.02
  null_cells: 8472

suite_settings:
  null_de: {conditions: [random], tests: &de_tests [linear, wilcoxon, edger_qlf, mast]}
  logfc: {cells: 8472, genes: 20000, plotted_genes: 5000, tests: *de_tests}
  embedding: {max_cells: 10000}
  runtime: {conditions: [tests], test_cells: 4622, contrasts: 100, replicates: 1, timed_tests: *de_tests}
  screen_power: {conditions: [single_guide], tests: *de_tests}
  # As in the paper, over 10,000 other guides enter as their top 500 PCs.
  screen_null: {tests: [linear], exact: false}
  screen_regulation: {exact: false, plotted_points: 5000}
  network:
    organism: human
    kegg: true
    max_q: 1.0e-15
    max_genes: 10000
    markers: [TIGIT, HAVCR2, PDCD1, LAG3]
    draw_major_component: true

dataset_definitions:
  adamson_unperturbed:
    stand_in: [pbmc3k, pbmc68k]
    methods: &line_up
      [normalisr, log1p_cpm, sctransform, baynorm, baynorm_mode, sanity, magic, dca, deepimpute,
       scdoc, drimpute, enimpute, log1p_cp10k, raw]
    suites: &evaluations [null_de, null_coexpression, logfc, covariate_selection, embedding]
  adamson_timed: {from: adamson_unperturbed, methods: *line_up, suites: [runtime]}
  # The paper compares a guide's cells with those that have no guide.
  adamson_single_guide:
    title: Cells of adamson with one guide or none
    subset: {assignment: [single, none]}
    homogeneous: none
    stand_in: [papalexi_lowmoi, screen_low_moi]
    methods: *line_up
    suites: [screen_power]
  screen_low_moi:
    title: Simulated CRISPRi screen with about one guide a cell
    from: screen_simulated
    parameters: {infection: 0.017}
  melanoma_dysfunctional: {methods: *line_up, suites: *evaluations}
  melanoma_t_cells: {stand_in: [pbmc_facs_t, pbmc68k], methods: [normalisr_qc], suites: [network]}
  pbmc_facs_t:
    title: Bead-enriched blood cells, T cells against B cells
    from: pbmc_facs
    subset: {group: [T cell, B cell]}
    homogeneous: T cell
    contrast: [T cell, B cell]
    qc: normalisr
  gasperini:
    stand_in: [gasperini_highmoi, screen_simulated]
    methods: [normalisr]
    suites: [screen_null, screen_regulation]
    suite_settings:
      screen_regulation:
        {second_screen_dataset: gasperini_pilot, knockdown_dataset: encode_ddx3x, run_sceptre: true}
  gasperini_pilot:
    stand_in: [screen_simulated]
    methods: [normalisr]
    suites: [screen_null, screen_regulation]

suite_figures:
  normalisr/figS3:
    {title: "Normalisr, Fig. S3: choosing the covariates", suite: covariate_selection, datasets: [adamson_unperturbed]}

without_network:
  # They need conda environments, and so a network.
  leave_out: [dca, deepimpute]
  suite_settings:
    # The paper's cut-off is for ten thousand cells.
    network: {max_q: 0.05, markers: []}
  dataset_definitions:
    melanoma_dysfunctional: {suites: [null_de, null_coexpression, logfc, embedding]}
    pbmc3k: {qc: normalisr}
    pbmc_facs_b: {qc: normalisr}

with_stand_ins:
  leave_out: [scdoc, drimpute, enimpute]
  design: {partitions: 30, slow_partitions: 4, scored_genes: 300, null_cells: 500, null_genes: 6000}
  suite_settings:
    logfc: {cells: 300, genes: 1500, minor_shares: [0.1339, 0.3135, 0.4635]}
    covariate_selection: {steps: 4}
    embedding: {umap: false}
    runtime: {test_cells: 300, contrasts: 4}
    screen_power: {max_guides: 12, max_reference_cells: 400}
    network: {max_genes: 1000}
  dataset_definitions:
    adamson_unperturbed: {max_cells: 800}
    adamson_single_guide: {max_cells: 6000}
    melanoma_dysfunctional:
      max_cells: 500
      suite_settings: {null_de: {tests: [linear]}, logfc: {conditions: [synthetic_null], tests: [linear]}}
