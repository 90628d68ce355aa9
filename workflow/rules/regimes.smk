rule run_regimes:
    input:
        settings=lambda wildcards: SCENES[wildcards.dataset],
        baselines=loading.own_modules(),
        code=[
            *MODELS,
            *POINTS,
            *PLUGINS,
            *code("selection/*.py"),
            *study_code("regimes/scenes", "regimes/methods", "regimes/run", "train"),
        ],
    output:
        f"{RESULTS}/regimes/{{dataset}}.parquet",
    log:
        f"{LOGS}/regimes/{{dataset}}.log",
    priority: 1  # these are the longest jobs
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=120,
    script:
        "../scripts/run_regimes.py"


rule collect_regimes:
    input:
        parts=[f"{RESULTS}/regimes/{dataset}.parquet" for dataset in REGIMES],
        names=settings_file("regime_names", json.dumps(list(REGIMES))),
        code=TABLES,
    output:
        f"{RESULTS}/tables/regimes.csv",
    log:
        f"{LOGS}/collect_regimes.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/collect_regimes.py"
