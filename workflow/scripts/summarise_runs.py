from pathlib import Path

from rsvm.study import export
from rsvm.study.files import logged
from rsvm.study.summaries import summarise

with logged(snakemake.log[0]):
    tables = summarise(Path(snakemake.input.tables[0]).parent, snakemake.params.settings["focus"])
    for path in map(Path, snakemake.output):
        export.write(tables[path.stem], [path])
