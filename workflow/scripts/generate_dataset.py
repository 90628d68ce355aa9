from rsvm.study import datasets
from rsvm.study.files import logged
from rsvm.study.plugins import registries

with logged(snakemake.log[0]):
    settings, name = snakemake.params.settings, snakemake.wildcards.dataset
    law = registries(settings["plugins"])[1][snakemake.wildcards.noise]
    seeds = [
        datasets.generate(name, settings["geometry"], settings["n"], law, seed, settings["sizes"])
        for seed in range(settings["seeds"])
    ]
    datasets.save(snakemake.output[0], seeds)
