from pathlib import Path

from rsvm.reporting.logs import logged
from rsvm.reporting.tables import write_table
from rsvm.study.config import Focus
from rsvm.study.summaries import summarise

with logged(snakemake.log[0]):
    tables = summarise(Path(snakemake.input.tables[0]).parent, Focus.read(snakemake.input.focus))
    for path in map(Path, snakemake.output):
        write_table(tables[path.stem], [path])
