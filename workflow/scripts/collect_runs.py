import pandas as pd
from rsvm_job import logged

from rsvm.reporting.tables import write_table
from rsvm.study.measure import combine

with logged(snakemake.log[0]):
    runs, times = combine([pd.read_parquet(path) for path in snakemake.input.parts])
    write_table(runs, [snakemake.output.runs])
    write_table(times, snakemake.output.times)
