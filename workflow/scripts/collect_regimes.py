import pandas as pd
from rsvm_job import logged

from rsvm.reporting.tables import write_table
from rsvm.study.regimes import COLUMNS

with logged(snakemake.log[0]):
    parts = [pd.read_parquet(path) for path in snakemake.input.parts]
    write_table(pd.concat(parts or [pd.DataFrame(columns=COLUMNS)]), snakemake.output)
