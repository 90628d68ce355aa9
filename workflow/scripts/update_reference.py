from pathlib import Path

from rsvm.study import reference
from rsvm.study.files import logged

with logged(snakemake.log[0]):
    reference.update(map(Path, snakemake.input.tables), map(Path, snakemake.input.figures))
