# Advice on a user's matrix.


rule diagnose:
    input:
        counts=own_counts,
    output:
        findings="<results>/work/findings.json",
        picture=report("<results>/figures/diagnosis.png", "../report/diagnosis.rst", "Your data"),
        others=multiext("<results>/figures/diagnosis", ".pdf", ".tsv"),
    log:
        "<results>/logs/diagnose.log",
    # A fault in the labels should stop the run before the benchmark starts.
    priority: 2
    retries: resources.RETRIES
    conda:
        ENVIRONMENT
    resources:
        mem_mb=resources.sampling_memory_mb,
        runtime=resources.minutes,
    params:
        python=python,
        code=lambda _: code("diagnose.py"),
        dataset=lambda _: next(iter(PLAN.datasets.values())).as_json(),
    shell:
        "{params.python:q} scripts/diagnose.py --counts {input.counts:q} --dataset {params.dataset:q}"
        " --findings {output.findings:q} --picture {output.picture:q} 2> {log:q}"


rule recommend:
    input:
        counts=own_counts,
        suites=ALL_SUITES,
        runs="<results>/runs.tsv",
        plan="<results>/plan.json",
        findings="<results>/work/findings.json",
    output:
        words="<results>/advice.json",
        recommendation=report("<results>/recommendation.tsv", "../report/advice.rst", "Your data"),
        candidates="<results>/candidates.tsv",
        study=expand("<results>/{name}", name=[n for n in STUDY_TABLES if n in RESULTS]),
        picture=expand("<results>/{name}", name=[n for n in STUDY_FIGURE if n in RESULTS]),
    log:
        "<results>/logs/recommend.log",
    priority: 2
    retries: resources.RETRIES
    conda:
        ENVIRONMENT
    threads: resources.MOST_THREADS
    resources:
        mem_mb=resources.confirming_memory_mb,
        runtime=resources.minutes,
    params:
        python=python,
        code=advice_code,
    shell:
        "{params.python:q} scripts/recommend.py --plan {input.plan:q} --counts {input.counts:q}"
        " --runs {input.runs:q} --suites {input.suites:q} --findings {input.findings:q}"
        " --cores {threads} --words {output.words:q} --picture {output.picture:q}"
        " --tables {output.recommendation:q} {output.candidates:q} {output.study:q} 2> {log:q}"
