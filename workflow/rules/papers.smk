rule claims:
    input:
        tables=rules.gather.output,
        descriptions=JOBS.for_datasets(rules.counts.output.description),
        rules=ROOT / "config/claims.yaml",
        code=JOBS.code("claims", suites=PLAN.suites),
    output:
        claims=report("claims.tsv", category="Claims"),
        checks=report("claim_checks.tsv", category="Claims"),
        by_paper=report("across_papers.tsv", category="Summary"),
        picture=report("figures/across_papers.png", category="Summary"),
        others=multiext("figures/across_papers", ".pdf", ".tsv"),
    log:
        "logs/claims.log",
    benchmark:
        "benchmarks/claims.tsv"
    retries: resources.RETRIES
    group:
        on_cluster("summary")
    conda:
        JOBS.environment
    resources:
        mem_mb=resources.summary_memory_mb,
        runtime=resources.minutes,
    params:
        command=JOBS.command("claims", JOBS.whole_run),
    shell:
        "{params.command} {input.rules:q} 2> {log:q}"


if PLAN.paper_figures:

    rule paper_figures:
        input:
            tables=rules.gather.output,
            descriptions=JOBS.for_datasets(rules.counts.output.description),
            code=JOBS.code("paper_figures", suites=PLAN.suites),
        output:
            pictures=[report(png, category="Papers") for png in JOBS.paper_figures(".png")],
            others=JOBS.paper_figures(".pdf", ".tsv"),
        log:
            "logs/paper_figures.log",
        benchmark:
            "benchmarks/paper_figures.tsv"
        retries: resources.RETRIES
        group:
            on_cluster("summary")
        conda:
            JOBS.environment
        resources:
            mem_mb=resources.summary_memory_mb,
            runtime=resources.minutes,
        params:
            command=JOBS.command("paper_figures", JOBS.whole_run),
        shell:
            "{params.command} 2> {log:q}"
