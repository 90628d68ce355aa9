from rsvm.formulations.plugins import registries
from rsvm.reporting.logs import logged
from rsvm.study import datasets
from rsvm.study.config import Dataset, Generation

with logged(snakemake.log[0]):
    settings, name = Generation.read(snakemake.input.settings), snakemake.wildcards.dataset
    law = registries(settings.plugins)[1][snakemake.wildcards.noise]
    dataset = Dataset(**snakemake.params.dataset)
    seeds = [
        datasets.generate(name, dataset, law, k, settings.sizes) for k in range(settings.seeds)
    ]
    datasets.save(snakemake.output[0], seeds)
