"""Draw one figure from saved tables, without the workflow."""

from pathlib import Path

import yaml
from snakemake.utils import update_config

from rsvm.reporting.folders import replacing_only_ours
from rsvm.study.catalogue import FIGURES
from rsvm.study.figures import render
from rsvm.study.loading import defaults, drawing, load


def redraw(name: str, tables: Path, out: Path, configfile: Path | None = None) -> list[Path]:
    """The files written to `out`, in the default style or that of `configfile`."""
    if name not in FIGURES:
        raise ValueError(f"no figure is named {name!r}; choose from {', '.join(FIGURES)}")
    config = defaults()
    if configfile is not None:
        update_config(config, yaml.safe_load(configfile.read_bytes()) or {})
    study = load(config, to_run=False)
    paths = [out / f"{name}.{suffix}" for suffix in (*study.figures.formats, "csv")]
    with replacing_only_ours(out, paths):
        render(name, tables, drawing(study, name), paths)
    return paths
