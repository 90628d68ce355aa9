from rsvm.study.files import atomic, logged
from rsvm.tables.comparison import plan, store
from rsvm.tables.options import CompareSettings

with logged(snakemake.log[0]):
    comparison = plan(CompareSettings.model_validate_json(snakemake.params.settings))
    store(comparison, snakemake.output.plan)
    with atomic(snakemake.output.methods) as temporary:
        temporary.write_text("\n".join(comparison.methods))
