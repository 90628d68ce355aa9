localrules:
    all,
    verify,
    update_reference,


rule all:
    default_target: True
    input:
        f"{RESULTS}/report.html",
        figure_files(FIGURES),


rule verify:
    """Compare this study's tables with the committed reference."""
    input:
        table_files([*MEASURED, *SUMMARIES]),
    log:
        f"{LOGS}/verify.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/verify.py"


rule update_reference:
    """Make this study's tables and figures the reference."""
    input:
        tables=table_files([*MEASURED, *SUMMARIES]),
        figures=figure_files(FIGURES),
    log:
        f"{LOGS}/update_reference.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/update_reference.py"


for figure in FIGURES:

    rule:
        name:
            f"figure_{figure}"
        input:
            figure_files([figure]),
        localrule: True
