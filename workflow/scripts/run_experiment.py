from importlib import import_module

from rsvm.reporting.logs import logged
from rsvm.reporting.tables import write_table
from rsvm.study import config
from rsvm.study.catalogue import EXPERIMENTS

with logged(snakemake.log[0]):
    name = snakemake.wildcards.experiment
    settings = getattr(config, EXPERIMENTS[name]).read(snakemake.input.settings)
    write_table(import_module(f"rsvm.study.experiments.{name}").run(settings), snakemake.output)
