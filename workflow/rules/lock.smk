# Snakemake's own lock outlives a killed run, so the default profile turns it off for this one.

try:
    LOCK = workflow.is_main_process and folders.claim(Path(RESULTS), SETTINGS)
except (OSError, ValueError) as error:
    raise WorkflowError(str(error)) from None


onstart:
    if LOCK is None:
        raise WorkflowError(
            f"another run is writing {RESULTS}: wait for it, or use another name"
        )
