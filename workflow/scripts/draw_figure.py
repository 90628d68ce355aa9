from pathlib import Path

from rsvm.study.figures import render
from rsvm.study.files import logged

with logged(snakemake.log[0]):
    tables = Path(snakemake.input.table[0]).parent
    render(snakemake.wildcards.figure, tables, snakemake.params.settings, snakemake.output)
