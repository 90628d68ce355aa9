from pathlib import Path

from rsvm_job import logged

from rsvm.tables.comparison import fetch
from rsvm.tables.report import write_report

with logged(snakemake.log[0]):
    outcomes = list(map(fetch, snakemake.input.outcomes))
    write_report(Path(snakemake.output[0]).parent, fetch(snakemake.input.plan), outcomes)
