# A run that was killed resumes by itself. Snakemake's lock would outlive it, so the workflow
# takes one of its own, which dies with the process.
rerun-incomplete: true
nolock: true
cores: all
# The jobs are alike, so the default scheduler's integer program only costs time.
scheduler: greedy
