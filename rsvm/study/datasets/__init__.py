"""Where the study's points come from: a geometry's name, or a user's file."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from rsvm.project import project_root
from rsvm.study.config import Dataset
from rsvm.study.datasets.files import TableFile
from rsvm.study.datasets.gaussians import Gaussians
from rsvm.study.datasets.source import Source


def _shipped(file: str, label: str, about: str, **details: Any) -> TableFile:
    return TableFile(project_root() / "data" / file, {"label": label}, about, **details)


_WDBC = (
    "examples/wdbc.csv",
    "diagnosis",
    "Wisconsin Diagnostic Breast Cancer: ten means over nuclei",
)
GEOMETRIES: dict[str, Source] = {
    "separable": Gaussians(gap=1.0),
    "overlapping": Gaussians(),
    "imbalanced": Gaussians(share=0.15),
    "wdbc": _shipped(*_WDBC, whole=True),
    "wdbc_values": _shipped(*_WDBC, values_only=True),
    "wine": _shipped(
        "public/wine.csv", "cultivar", "UCI's chemical analyses of wines", positive="1"
    ),
    "heart": _shipped("public/heart.csv", "class", "UCI's Statlog heart disease records"),
    "ionosphere": _shipped(
        "public/ionosphere.csv", "class", "UCI's radar returns from the ionosphere"
    ),
    "sonar": _shipped("public/sonar.csv", "class", "UCI's sonar returns from mines and rocks"),
    "fermi": _shipped("public/fermi.csv", "class", "Blazars in the Fermi LAT's catalogue 4FGL-DR4"),
}


def source_of(dataset: Dataset) -> Source:
    """What that entry of the config names."""
    if dataset.file is not None:
        return TableFile(dataset.file, dataset.options, positive=dataset.positive)
    source = GEOMETRIES[str(dataset.geometry)]
    if isinstance(source, Gaussians):
        return replace(source, n=dataset.n or source.n)
    if dataset.n is not None and dataset.n != (n := source.facts().features):
        raise ValueError(f"n: {dataset.geometry} has {n} features")
    return source


def name_of(dataset: Dataset) -> str:
    """The file's name, or the geometry with the number of features if that is a choice."""
    if dataset.file is not None:
        return dataset.name or re.sub(r"\W+", "_", dataset.file.name.lstrip(".").split(".")[0])
    source = source_of(dataset)
    return (
        f"{dataset.geometry}_{source.n}" if isinstance(source, Gaussians) else str(dataset.geometry)
    )


def files_of(dataset: Dataset) -> list[Path]:
    """Those that its points are read from."""
    if not isinstance(source := source_of(dataset), TableFile):
        return []
    layout = source.options.get("layout")
    return [source.path, Path(layout)] if isinstance(layout, str) else [source.path]
