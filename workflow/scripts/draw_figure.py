from pathlib import Path

from rsvm_job import logged

from rsvm.study.config import Drawing
from rsvm.study.figures import render

with logged(snakemake.log[0]):
    tables = Path(snakemake.input.table[0]).parent
    render(
        snakemake.wildcards.figure,
        tables,
        Drawing.read(snakemake.input.settings),
        snakemake.output,
    )
