from rsvm_job import logged

from rsvm.tables.comparison import fetch, store

with logged(snakemake.log[0]):
    store(fetch(snakemake.input.plan).run(snakemake.wildcards.method), snakemake.output[0])
