rule diagnose:
    input:
        counts=JOBS.own_counts,
        code=JOBS.code("diagnose"),
    output:
        findings="work/findings.json",
        picture=report("figures/diagnosis.png", category="Your data"),
        others=multiext("figures/diagnosis", ".pdf", ".tsv"),
    log:
        "logs/diagnose.log",
    benchmark:
        "benchmarks/diagnose.tsv"
    # A fault in the labels should stop the run before the benchmark starts.
    priority: 2
    retries: resources.RETRIES
    conda:
        JOBS.environment
    resources:
        mem_mb=resources.memory_mb,
        runtime=resources.minutes,
    params:
        command=JOBS.command("diagnose", JOBS.diagnose),
    shell:
        "{params.command} {input.counts:q} {output.findings:q} {output.picture:q} 2> {log:q}"


rule recommend:
    input:
        counts=JOBS.own_counts,
        tables=rules.gather.output,
        code=JOBS.recommend_code(),
    output:
        recommendation=report("recommendation.tsv", category="Your data"),
        candidates="candidates.tsv",
        recipes="work/recipes.json",
        comparison=JOBS.comparison_files(),
    log:
        "logs/recommend.log",
    benchmark:
        "benchmarks/recommend.tsv"
    priority: 2
    retries: resources.RETRIES
    conda:
        JOBS.environment
    resources:
        mem_mb=resources.confirming_memory_mb,
        runtime=resources.minutes,
    params:
        command=JOBS.command("recommend", JOBS.whole_run),
    shell:
        "{params.command} {input.counts:q} 2> {log:q}"
