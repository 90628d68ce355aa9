rule collect_runs:
    input:
        parts=[f"{RESULTS}/measures/{dataset}/{noise}.parquet" for dataset, noise in CELLS],
        code=study_code("export", "measure"),
    output:
        runs=f"{RESULTS}/tables/runs.csv",
        times=multiext(f"{RESULTS}/timings/fit_times", ".csv", ".md", ".tex"),
    log:
        f"{LOGS}/collect_runs.log",
    conda:
        "../../envs/rsvm.yaml"
    threads: 1
    resources:
        mem_mb=1500,
        runtime=10,
    script:
        "../scripts/collect_runs.py"


rule summarise_runs:
    input:
        tables=table_files(["runs", "frontier", "equivalences", "missing"]),
        code=study_code("summaries", "selection", "export"),
    output:
        report(
            expand(f"{RESULTS}/tables/{{name}}.{{suffix}}", name=SUMMARIES, suffix=TABLE_FORMATS),
            category="Tables",
        ),
    log:
        f"{LOGS}/summarise_runs.log",
    conda:
        "../../envs/rsvm.yaml"
    threads: 1
    resources:
        mem_mb=1500,
        runtime=10,
    params:
        settings=study.part("focus"),
    script:
        "../scripts/summarise_runs.py"
