# A real null: wells of one mixture of RNA, at the highest and the lowest amount.
#     scnormbench run --config benchmarks/rnamix.yaml
datasets: [one_mixture]
dataset_definitions:
  one_mixture:
    from: rnamix_celseq2
    subset: {mix: [1, 2]}
    group: mRNA_amount
    homogeneous: 30
    contrast: [30, 3.75]
methods: [raw, relative_counts, log1p_cp10k, log1p_pf, pearson_residuals, scran, normalisr]
tests: [linear, welch, wilcoxon, linear_depth, nb_score]
suites: [own_de]
out: results/rnamix
