from importlib import import_module

from rsvm.study import export
from rsvm.study.files import logged

with logged(snakemake.log[0]):
    experiment = import_module(f"rsvm.study.experiments.{snakemake.wildcards.experiment}")
    export.write(experiment.run(snakemake.params.settings), snakemake.output)
