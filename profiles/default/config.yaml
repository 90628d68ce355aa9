# A run that was killed resumes by itself. Jobs write whole files or none, and always the same
# bytes, so the lock that a killed run leaves behind protects nothing.
rerun-incomplete: true
nolock: true
cores: all
# The jobs are alike, so the default scheduler's integer program only costs time.
scheduler: greedy
