rule collect_runs:
    input:
        parts=[f"{RESULTS}/measures/{dataset}/{noise}.parquet" for dataset, noise in CELLS],
        cells=settings_file("cells", json.dumps(sorted(CELLS))),
        code=[*TABLES, *study_code("measure")],
    output:
        runs=f"{RESULTS}/tables/runs.csv",
        times=multiext(f"{RESULTS}/timings/fit_times", ".csv", ".md", ".tex"),
    log:
        f"{LOGS}/collect_runs.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=10,
    script:
        "../scripts/collect_runs.py"


rule summarise_runs:
    input:
        tables=table_files(MEASURED),
        settings=SLICES["Presentation"],
        code=[*TABLES, *study_code("summaries", "findings/*", "captions")],
    output:
        report(
            expand(f"{RESULTS}/tables/{{name}}.{{suffix}}", name=SUMMARIES, suffix=TABLE_FORMATS),
            category="Tables",
        ),
    log:
        f"{LOGS}/summarise_runs.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=10,
    script:
        "../scripts/summarise_runs.py"
