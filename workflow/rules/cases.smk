# From counts to the matrices that methods get, and the truths that they never see.


rule shared_cases:
    """The data set as it is, or its synthetic nulls, which several suites score."""
    input:
        counts="<results>/work/counts/{dataset}.h5ad",
    output:
        cases=directory("<results>/work/cases/{dataset}/{shared}"),
    log:
        "<results>/logs/cases/{dataset}/{shared}.log",
    retries: resources.RETRIES
    group:
        on_cluster("cases")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=design_memory_mb,
        runtime=resources.minutes,
    params:
        python=python,
        code=lambda _: code("shared_cases.py"),
        dataset=definition,
        design=design,
        columns=columns_for_methods,
        seed=SEED,
    shell:
        "{params.python:q} scripts/shared_cases.py --counts {input.counts:q}"
        " --family {wildcards.shared} --dataset {params.dataset:q} --design {params.design:q}"
        " --columns {params.columns:q} --seed {params.seed} --cases {output.cases:q} 2> {log:q}"


rule cases:
    """One suite's truths, and the counts of the cases that are its own."""
    input:
        counts="<results>/work/counts/{dataset}.h5ad",
        shared=shared_cases_of_suite,
        others=other_counts,
        files=as_inputs(setting_files),
        gene_sets=gene_set_record,
    output:
        cases=directory("<results>/work/cases/{dataset}/{suite}"),
    log:
        "<results>/logs/cases/{dataset}/{suite}.log",
    retries: resources.RETRIES
    group:
        on_cluster("cases")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=design_memory_mb,
        runtime=resources.minutes,
    params:
        python=python,
        code=cases_code,
        files=stamp_of(setting_files),
        suite=suite_settings_without_tests,
        dataset=definition,
        design=design,
        columns=columns_for_methods,
        seed=SEED,
    shell:
        "{params.python:q} scripts/cases.py --counts {input.counts:q} --shared {input.shared:q}"
        " --others {input.others:q}"
        " --suite {params.suite:q} --dataset {params.dataset:q} --design {params.design:q}"
        " --columns {params.columns:q} --seed {params.seed} --cases {output.cases:q} 2> {log:q}"
