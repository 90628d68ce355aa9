"""Draw one figure from saved tables, without the workflow."""

from pathlib import Path

import yaml
from snakemake.utils import update_config

from rsvm.project import project_root
from rsvm.reporting.folders import replacing_only_ours
from rsvm.study.catalogue import FIGURES
from rsvm.study.config import Drawing, load
from rsvm.study.figures import render


def redraw(name: str, tables: Path, out: Path, configfile: Path | None = None) -> list[Path]:
    """The files written to `out`, in the default style or that of `configfile`."""
    if name not in FIGURES:
        raise ValueError(f"no figure is named {name!r}; choose from {', '.join(FIGURES)}")
    config = yaml.safe_load((project_root() / "config" / "default.yaml").read_bytes())
    if configfile is not None:
        update_config(config, yaml.safe_load(configfile.read_bytes()))
    study = load(config)
    paths = [out / f"{name}.{suffix}" for suffix in (*study.figures.formats, "csv")]
    with replacing_only_ours(out, paths):
        render(name, tables, study.slice(Drawing), paths)
    return paths
