# Each method on each family of cases, then in each suite; and the tables of all scores.


rule normalize:
    """One method on one family: the cases of a suite, or shared ones."""
    input:
        cases="<results>/work/cases/{dataset}/{family}",
    output:
        results=kept_if_wanted(directory("<results>/work/normalized/{dataset}/{method}/{family}")),
        runs="<results>/work/runs/{dataset}/{method}/{family}.json",
    log:
        "<results>/logs/normalize/{dataset}/{method}/{family}.log",
    retries: resources.RETRIES
    group:
        on_cluster("method")
    conda:
        method_environment
    threads: resources.threads
    resources:
        attempts_left=resources.attempts_left,
        mem_mb=resources.memory_mb,
        runtime=resources.minutes,
    params:
        python=method_python,
        code=method_code,
        method=lambda wildcards: method_of(wildcards).as_json(),
        seed=SEED,
    shell:
        "{params.python:q} scripts/normalize.py --cases {input.cases:q} --method {params.method:q}"
        " --seed {params.seed} --attempts-left {resources.attempts_left}"
        " --results {output.results:q} --runs {output.runs:q} 2> {log:q}"


rule score:
    """One method in one suite. The arithmetic is in src/scnormbench/suites/SUITE/measure.py."""
    input:
        cases=cases_of_suite,
        results=normalized_for_suite,
    output:
        scores="<results>/work/scores/{dataset}/{suite}/{method}.pickle",
    log:
        "<results>/logs/scores/{dataset}/{suite}/{method}.log",
    # Scoring frees the disk that normalized matrices take, where they are not kept.
    priority: 1
    retries: resources.RETRIES
    group:
        on_cluster("method")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=resources.memory_mb,
        runtime=resources.minutes,
    params:
        python=python,
        code=score_code,
        suite=suite_settings_of_method,
        labels=labels,
        seed=SEED,
    shell:
        "{params.python:q} scripts/score.py --cases {input.cases:q} --results {input.results:q}"
        " --suite {params.suite:q} --labels {params.labels:q} --seed {params.seed}"
        " --scores {output.scores:q} 2> {log:q}"


rule controls:
    """One suite's two controls, and what it measures of the data alone."""
    input:
        counts="<results>/work/counts/{dataset}.h5ad",
        cases=cases_of_suite,
    output:
        scores="<results>/work/controls/{dataset}/{suite}.pickle",
    log:
        "<results>/logs/controls/{dataset}/{suite}.log",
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
        code=controls_code,
        suite=suite_settings,
        dataset=definition,
        design=design,
        labels=labels,
        seed=SEED,
    shell:
        "{params.python:q} scripts/controls.py --counts {input.counts:q} --cases {input.cases:q}"
        " --suite {params.suite:q} --dataset {params.dataset:q} --design {params.design:q}"
        " --labels {params.labels:q} --seed {params.seed} --scores {output.scores:q} 2> {log:q}"


rule suite_tables:
    """One suite's scores, and the tables behind its figure, for all data sets and methods."""
    input:
        scores=scores_of_suite,
    output:
        tables=directory("<results>/work/suites/{suite}"),
    log:
        "<results>/logs/suites/{suite}.log",
    retries: resources.RETRIES
    conda:
        ENVIRONMENT
    resources:
        mem_mb=resources.summary_memory_mb,
        runtime=resources.minutes,
    params:
        python=python,
        code=code("suite_tables.py"),
    shell:
        "printf '%s\\n' {input.scores:q} | {params.python:q} scripts/suite_tables.py"
        " --scores @/dev/stdin --tables {output.tables:q} 2> {log:q}"


rule gather:
    input:
        suites=ALL_SUITES,
        runs=all_runs,
        plan="<results>/plan.json",
    output:
        scores=report("<results>/scores.tsv", "../report/scores.rst", "Tables"),
        replicates="<results>/replicates.tsv",
        reasons=report("<results>/reasons.tsv", "../report/reasons.rst", "Tables"),
        runs=report("<results>/runs.tsv", "../report/runs.rst", "Tables"),
    log:
        "<results>/logs/gather.log",
    retries: resources.RETRIES
    conda:
        ENVIRONMENT
    resources:
        mem_mb=resources.summary_memory_mb,
        runtime=resources.minutes,
    params:
        python=python,
        code=code("gather.py"),
    shell:
        "printf '%s\\n' {input.runs:q} | {params.python:q} scripts/gather.py --plan {input.plan:q}"
        " --suites {input.suites:q} --case-runs @/dev/stdin --scores {output.scores:q}"
        " --replicates {output.replicates:q} --reasons {output.reasons:q} --runs {output.runs:q}"
        " 2> {log:q}"
