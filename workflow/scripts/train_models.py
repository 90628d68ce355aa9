from rsvm.study import datasets, export
from rsvm.study.files import logged
from rsvm.study.plugins import registries
from rsvm.study.train import train

with logged(snakemake.log[0]):
    settings = snakemake.params.settings
    law = registries(settings["plugins"])[1][snakemake.wildcards.noise]
    export.write(train(datasets.load(snakemake.input.data), law, settings), snakemake.output)
