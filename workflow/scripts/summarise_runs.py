from pathlib import Path

from rsvm_job import logged

from rsvm.reporting.tables import write_table
from rsvm.study.captions import presented
from rsvm.study.config import Presentation
from rsvm.study.summaries import summarise

with logged(snakemake.log[0]):
    settings = Presentation.read(snakemake.input.settings)
    tables = summarise(Path(snakemake.input.tables[0]).parent, settings)
    for path in map(Path, snakemake.output):
        table = tables[path.stem]
        shown = table if path.suffix == ".csv" else presented(path.stem, table, settings.labels)
        write_table(shown, [path])
