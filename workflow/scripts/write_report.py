from pathlib import Path

from rsvm.reporting.logs import logged
from rsvm.study.config import Study, read
from rsvm.study.report import write_report

with logged(snakemake.log[0]):
    write_report(Path(snakemake.output[0]), read(Study, snakemake.input.settings))
