from importlib import import_module
from pathlib import Path

from rsvm_job import logged

from rsvm.reporting.tables import write_table
from rsvm.study import config
from rsvm.study.catalogue import EXPERIMENTS

with logged(snakemake.log[0]):
    for path in map(Path, snakemake.output):
        settings = getattr(config, EXPERIMENTS[path.stem]).read(snakemake.input.settings)
        write_table(import_module(f"rsvm.study.experiments.{path.stem}").run(settings), [path])
