import pandas as pd

from rsvm.study import datasets, export
from rsvm.study.files import logged
from rsvm.study.measure import measure
from rsvm.study.plugins import registries

with logged(snakemake.log[0]):
    settings, name = snakemake.params.settings, snakemake.wildcards.dataset
    law = registries(settings["plugins"])[1][snakemake.wildcards.noise]
    fits, seeds = pd.read_parquet(snakemake.input.fits), datasets.load(snakemake.input.data)
    export.write(measure(fits, seeds, law, name, settings), snakemake.output)
