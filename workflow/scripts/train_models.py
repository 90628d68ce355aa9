from rsvm.formulations.plugins import registries
from rsvm.reporting.logs import logged
from rsvm.reporting.tables import write_table
from rsvm.study import datasets
from rsvm.study.config import Sweep
from rsvm.study.train import train

with logged(snakemake.log[0]):
    settings = Sweep.read(snakemake.input.settings)
    law = registries(settings.plugins)[1][snakemake.wildcards.noise]
    write_table(train(datasets.load(snakemake.input.data), law, settings), snakemake.output)
