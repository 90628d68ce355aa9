rule generate_dataset:
    input:
        settings=SLICES["Generation"],
        source=lambda wildcards: SOURCES[wildcards.dataset],
        code=[*LAWS, *PLUGINS, *POINTS, *study_code("generate")],
    output:
        f"{DATA}/{{dataset}}/{{noise}}.npz",
    log:
        f"{LOGS}/generate/{{dataset}}.{{noise}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/generate_dataset.py"


rule train_models:
    input:
        data=rules.generate_dataset.output[0],
        settings=SLICES["Sweep"],
        code=[*MODELS, *PLUGINS, *study_code("train")],
    output:
        f"{RESULTS}/fits/{{dataset}}/{{noise}}.parquet",
    log:
        f"{LOGS}/train/{{dataset}}.{{noise}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=60,
    script:
        "../scripts/train_models.py"


rule sample_violations:
    input:
        data=rules.generate_dataset.output[0],
        fits=rules.train_models.output[0],
        settings=SLICES["Sampling"],
        code=[*LAWS, *PLUGINS, *code("evaluation/*.py"), *study_code("measure", "seeds")],
    output:
        f"{RESULTS}/measures/{{dataset}}/{{noise}}.parquet",
    log:
        f"{LOGS}/sample/{{dataset}}.{{noise}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=60,
    script:
        "../scripts/sample_violations.py"


# The experiments that read one slice share a job, as most take less time than Python's start.
for kind in sorted(set(EXPERIMENTS.values())):
    names = [name for name, its_kind in EXPERIMENTS.items() if its_kind == kind]

    rule:
        name:
            f"run_experiments_{kind.lower()}"
        input:
            own=study_code(*(f"experiments/{name}" for name in names)),
            settings=SLICES[kind],
            others={"Roster": PLUGINS, "Inventory": INVENTORY}.get(kind, []),
            code=[
                *MODELS,
                *POINTS,
                *code("evaluation/*.py", "reporting/plane.py"),
                *study_code("experiments/curved", "experiments/judging", "generate", "train"),
            ],
        output:
            table_files(names),
        log:
            f"{LOGS}/experiments/{kind.lower()}.log",
        priority: 1
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=1500,
            runtime=60,
        script:
            "../scripts/run_experiments.py"
