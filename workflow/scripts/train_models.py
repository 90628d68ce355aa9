from rsvm_job import logged

from rsvm.formulations.plugins import registries
from rsvm.reporting.tables import write_table
from rsvm.study import generate
from rsvm.study.config import Sweep
from rsvm.study.train import train

with logged(snakemake.log[0]):
    settings = Sweep.read(snakemake.input.settings)
    law = registries(settings.plugins)[1][snakemake.wildcards.noise]
    write_table(train(generate.load(snakemake.input.data), law, settings), snakemake.output)
