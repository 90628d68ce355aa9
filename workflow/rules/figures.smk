rule draw_figure:
    input:
        table=lambda wildcards: table_files(FIGURES[wildcards.figure]),
        own=lambda wildcards: study_code(f"figures/{wildcards.figure}"),
        settings=lambda wildcards: DRAWINGS[wildcards.figure],
        code=[
            *TABLES,
            *code("reporting/style.py", "reporting/plane.py", "reporting/bounds.py"),
            *study_code("figures/__init__", "figures/layout", "figures/marks"),
        ],
    output:
        report(
            [f"{RESULTS}/figures/{{figure}}.{suffix}" for suffix in FIGURE_FORMATS],
            category="Figures",
        ),
    log:
        f"{LOGS}/figures/{{figure}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/draw_figure.py"


rule write_report:
    input:
        tables=table_files([*MEASURED, *SUMMARIES]),
        figures=figure_files(FIGURES),
        settings=SLICES["Study"],
        code=[
            *study_code("report", "findings/*", "captions", "catalogue"),
            *code("reporting/page.py", "reporting/templates/*"),
        ],
    output:
        report(f"{RESULTS}/report.html", category="Report"),
    log:
        f"{LOGS}/write_report.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/write_report.py"
