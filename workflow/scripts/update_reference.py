from pathlib import Path

from rsvm_job import logged

from rsvm.study import reference

with logged(snakemake.log[0]):
    reference.update(map(Path, snakemake.input.tables), map(Path, snakemake.input.figures))
