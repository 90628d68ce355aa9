import pandas as pd
from rsvm_job import logged

from rsvm.formulations.plugins import registries
from rsvm.reporting.tables import write_table
from rsvm.study import generate
from rsvm.study.config import Sampling
from rsvm.study.measure import measure

with logged(snakemake.log[0]):
    settings, name = Sampling.read(snakemake.input.settings), snakemake.wildcards.dataset
    law = registries(settings.plugins)[1][snakemake.wildcards.noise]
    fits, draws = pd.read_parquet(snakemake.input.fits), generate.load(snakemake.input.data)
    write_table(measure(fits, draws, law, name, settings), snakemake.output)
