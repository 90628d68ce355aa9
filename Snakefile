# A plain `include:` would not pass on the default target.
workflow.include("workflow/Snakefile", overwrite_default_target=True)
