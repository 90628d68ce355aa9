"""Configs and small sweeps, for the tests of the study."""

import json

import yaml
from snakemake.utils import update_config

from rsvm.formulations.plugins import registries
from rsvm.project import project_root
from rsvm.study.datasets import source_of
from rsvm.study.generate import generate
from rsvm.study.loading import cells, defaults, load
from rsvm.study.measure import combine, measure
from rsvm.study.train import train

REFERENCE = project_root() / "results/reference/tables"


def config(study="default", **changes):
    merged = defaults()
    update_config(merged, yaml.safe_load((project_root() / f"config/{study}.yaml").read_text()))
    update_config(merged, json.loads(json.dumps(changes, default=str)))
    return load(merged)


def sweep(**changes):
    """The last dataset's draws and all the runs, of the quick study with these changes."""
    study, parts = config("quick", **changes), []
    for (name, noise), dataset in cells(study).items():
        law = registries(study.plugins)[1][noise]
        draws = generate(name, source_of(dataset), law, study.seeds, study.sizes)
        parts.append(measure(train(draws, law, study), draws, law, name, study))
    return draws, combine(parts)[0]
