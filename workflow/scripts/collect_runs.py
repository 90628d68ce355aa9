import pandas as pd

from rsvm.study import export
from rsvm.study.files import logged
from rsvm.study.measure import combine

with logged(snakemake.log[0]):
    runs, times = combine([pd.read_parquet(path) for path in snakemake.input.parts])
    export.write(runs, [snakemake.output.runs])
    export.write(times, snakemake.output.times)
