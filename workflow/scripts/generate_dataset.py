from rsvm_job import logged

from rsvm.formulations.plugins import registries
from rsvm.study.config import Dataset, Generation
from rsvm.study.datasets import source_of
from rsvm.study.generate import generate, save

with logged(snakemake.log[0]):
    settings, name = Generation.read(snakemake.input.settings), snakemake.wildcards.dataset
    law = registries(settings.plugins)[1][snakemake.wildcards.noise]
    source = source_of(Dataset.read(snakemake.input.source[0]))
    save(snakemake.output[0], generate(name, source, law, settings.seeds, settings.sizes))
