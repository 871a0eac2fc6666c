rule fetch:
    output:
        "work/downloads/{dataset}.json",
    log:
        "logs/fetch/{dataset}.log",
    benchmark:
        "benchmarks/fetch/{dataset}.tsv"
    localrule: True
    conda:
        JOBS.environment
    resources:
        downloads=1,
    params:
        code=JOBS.fetch_digest(),
        command=JOBS.command("fetch", JOBS.download),
    shell:
        "{params.command} {output:q} 2> {log:q}"


rule counts:
    input:
        data=JOBS.raw_inputs,
        records=out_folder.RECORD_STAMP,
    output:
        counts="work/counts/{dataset}.h5ad",
        description="work/counts/{dataset}.json",
    log:
        "logs/counts/{dataset}.log",
    benchmark:
        "benchmarks/counts/{dataset}.tsv"
    retries: resources.RETRIES
    conda:
        JOBS.environment
    resources:
        mem_mb=JOBS.reading_memory_mb,
        runtime=resources.minutes,
    params:
        code=JOBS.digest(JOBS.counts_code),
        files=JOBS.stamp(JOBS.raw_inputs),
        command=JOBS.command("counts", JOBS.counts),
    shell:
        "{params.command} {output:q} 2> {log:q}"
