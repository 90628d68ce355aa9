rule draw_figure:
    input:
        table=lambda wildcards: table_files([FIGURES[wildcards.figure]]),
        own=lambda wildcards: study_code(f"figures/{wildcards.figure}"),
        code=study_code("figures/__init__", "figures/style", "selection", "export"),
    output:
        report(
            [f"{RESULTS}/figures/{{figure}}.{suffix}" for suffix in FIGURE_FORMATS],
            category="Figures",
        ),
    log:
        f"{LOGS}/figures/{{figure}}.log",
    conda:
        "../../envs/rsvm.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings=figure_settings,
    script:
        "../scripts/draw_figure.py"


rule write_report:
    input:
        tables=table_files(["runs", *EXPERIMENTS, *SUMMARIES]),
        figures=figure_files(FIGURES),
        code=[*study_code("report", "findings", "page", "catalogue"), *code("study/templates/*")],
    output:
        report(f"{RESULTS}/report.html", category="Report"),
    log:
        f"{LOGS}/write_report.log",
    conda:
        "../../envs/rsvm.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings=study.part(*type(study).model_fields),
    script:
        "../scripts/write_report.py"
