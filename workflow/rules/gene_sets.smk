rule gene_sets:
    input:
        code=JOBS.code("gene_sets"),
    output:
        "work/gene_sets/{organism}.json",
    log:
        "logs/gene_sets/{organism}.log",
    benchmark:
        "benchmarks/gene_sets/{organism}.tsv"
    localrule: True
    conda:
        JOBS.environment
    resources:
        downloads=1,
    params:
        command=JOBS.command("gene_sets", JOBS.gene_sets),
    shell:
        "{params.command} {output:q} 2> {log:q}"
