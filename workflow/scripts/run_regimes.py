from rsvm_job import logged

from rsvm.reporting.tables import write_table
from rsvm.study.config import RegimeStudy
from rsvm.study.regimes.run import run

with logged(snakemake.log[0]):
    write_table(run(RegimeStudy.read(snakemake.input.settings[0])), snakemake.output)
