from pathlib import Path

from rsvm.study.files import logged
from rsvm.study.report import write_report

with logged(snakemake.log[0]):
    write_report(Path(snakemake.output[0]), snakemake.params.settings)
