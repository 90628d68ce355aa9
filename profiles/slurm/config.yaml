# snakemake --profile profiles/slurm --configfile config/paper.yaml
# Needs the extra rsvm[slurm]. Each rule states its own threads, memory and time.
executor: slurm
jobs: 100
latency-wait: 30
# default-resources:
#   slurm_account: your-account
#   slurm_partition: your-partition
