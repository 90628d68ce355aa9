from pathlib import Path

from rsvm_job import logged

from rsvm.study.config import Study
from rsvm.study.report import write_report

with logged(snakemake.log[0]):
    write_report(Path(snakemake.output[0]), Study.read(snakemake.input.settings))
