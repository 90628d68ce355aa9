rule generate_dataset:
    input:
        code=[*LAWS, *study_code("datasets", "seeds")],
    output:
        f"{DATA}/{{dataset}}/{{noise}}.npz",
    log:
        f"{LOGS}/generate/{{dataset}}.{{noise}}.log",
    conda:
        "../../envs/rsvm.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings=cell_settings,
    script:
        "../scripts/generate_dataset.py"


rule train_models:
    input:
        data=rules.generate_dataset.output[0],
        code=[*MODELS, *study_code("train", "grid")],
    output:
        f"{RESULTS}/fits/{{dataset}}/{{noise}}.parquet",
    log:
        f"{LOGS}/train/{{dataset}}.{{noise}}.log",
    conda:
        "../../envs/rsvm.yaml"
    threads: 1
    resources:
        mem_mb=1500,
        runtime=60,
    params:
        settings=study.part("formulations", "knobs", "grid", "solver"),
    script:
        "../scripts/train_models.py"


rule sample_violations:
    input:
        data=rules.generate_dataset.output[0],
        fits=rules.train_models.output[0],
        code=[*LAWS, *code("evaluation/*.py"), *study_code("measure", "verdict", "seeds")],
    output:
        f"{RESULTS}/measures/{{dataset}}/{{noise}}.parquet",
    log:
        f"{LOGS}/sample/{{dataset}}.{{noise}}.log",
    conda:
        "../../envs/rsvm.yaml"
    threads: 1
    resources:
        mem_mb=1500,
        runtime=60,
    params:
        settings=study.part("draws", "test_draws"),
    script:
        "../scripts/sample_violations.py"


rule run_experiment:
    input:
        own=lambda wildcards: study_code(f"experiments/{wildcards.experiment}"),
        code=[
            *MODELS,
            *code("evaluation/*.py"),
            *study_code("experiments/shared", "datasets", "grid", "seeds", "verdict"),
        ],
    output:
        f"{RESULTS}/tables/{{experiment}}.csv",
    log:
        f"{LOGS}/experiments/{{experiment}}.log",
    conda:
        "../../envs/rsvm.yaml"
    threads: 1
    resources:
        mem_mb=1500,
        runtime=60,
    params:
        settings=lambda wildcards: study.part(*EXPERIMENTS[wildcards.experiment]),
    script:
        "../scripts/run_experiment.py"
