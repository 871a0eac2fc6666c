rule design:
    input:
        counts=rules.counts.output.counts,
        files=JOBS.setting_files,
        gene_sets=JOBS.gene_set_records,
    output:
        cases=directory("work/cases/{dataset}"),
    log:
        "logs/design/{dataset}.log",
    benchmark:
        "benchmarks/design/{dataset}.tsv"
    retries: resources.RETRIES
    group:
        on_cluster("cases")
    conda:
        JOBS.environment
    resources:
        mem_mb=resources.memory_mb,
        runtime=resources.minutes,
    params:
        code=JOBS.digest(JOBS.design_code),
        files=JOBS.stamp(JOBS.setting_files),
        command=JOBS.command("design", JOBS.design),
    shell:
        "{params.command} {input.counts:q} {output:q} 2> {log:q}"


rule normalize:
    input:
        cases=rules.design.output.cases,
    output:
        results=temp(directory("work/normalized/{dataset}/{method}")),
        runs="work/runs/{dataset}/{method}.tsv",
    log:
        "logs/normalize/{dataset}/{method}.log",
    benchmark:
        "benchmarks/normalize/{dataset}/{method}.tsv"
    retries: resources.RETRIES
    group:
        on_cluster("method")
    conda:
        JOBS.method_environment
    threads: resources.threads
    resources:
        attempt=resources.attempt,
        mem_mb=resources.memory_mb,
        runtime=resources.minutes,
    params:
        code=JOBS.digest(JOBS.method_code),
        command=JOBS.command("normalize", JOBS.normalize),
    shell:
        "NUMBA_NUM_THREADS={threads} {params.command} "
        "{input.cases:q} {output:q} {resources.attempt} 2> {log:q}"


rule score:
    input:
        cases=rules.design.output.cases,
        results=rules.normalize.output.results,
        runs=rules.normalize.output.runs,
    output:
        directory("work/scores/{dataset}/{method}"),
    log:
        "logs/score/{dataset}/{method}.log",
    benchmark:
        "benchmarks/score/{dataset}/{method}.tsv"
    # Scoring frees the disk that normalized matrices take.
    priority: 1
    retries: resources.RETRIES
    group:
        on_cluster("method")
    conda:
        JOBS.environment
    resources:
        mem_mb=resources.memory_mb,
        runtime=resources.minutes,
    params:
        code=JOBS.digest(JOBS.score_code),
        command=JOBS.command("score", JOBS.score),
    shell:
        "{params.command} {input.cases:q} {input.results:q} {input.runs:q} {output:q} 2> {log:q}"


rule controls:
    input:
        counts=rules.counts.output.counts,
        cases=rules.design.output.cases,
    output:
        directory("work/controls/{dataset}"),
    log:
        "logs/controls/{dataset}.log",
    benchmark:
        "benchmarks/controls/{dataset}.tsv"
    retries: resources.RETRIES
    group:
        on_cluster("cases")
    conda:
        JOBS.environment
    resources:
        mem_mb=resources.memory_mb,
        runtime=resources.minutes,
    params:
        code=JOBS.digest(JOBS.controls_code),
        command=JOBS.command("controls", JOBS.controls),
    shell:
        "{params.command} {input.counts:q} {input.cases:q} {output:q} 2> {log:q}"
