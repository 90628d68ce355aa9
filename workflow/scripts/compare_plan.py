from rsvm_job import logged

from rsvm.reporting.atomic import write_text
from rsvm.tables.comparison import plan, store
from rsvm.tables.options import CompareSettings

with logged(snakemake.log[0]):
    comparison = plan(CompareSettings.read(snakemake.input.settings))
    store(comparison, snakemake.output.plan)
    write_text(snakemake.output.methods, "\n".join(comparison.methods))
