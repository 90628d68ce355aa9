"""Uncertain datasets: a geometry, a noise law and a seed."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.noise import NoiseLaw
from rsvm.reporting.atomic import atomic
from rsvm.sets import stated
from rsvm.study.config import Dataset, Sizes
from rsvm.study.datasets import wdbc
from rsvm.study.datasets.gaussians import Gaussians
from rsvm.study.datasets.geometry import PARTS, Geometry
from rsvm.study.seeds import stream

GEOMETRIES = {
    "separable": Geometry(Gaussians(gap=1.0)),
    "overlapping": Geometry(Gaussians()),
    "imbalanced": Geometry(Gaussians(share=0.15)),
    "wdbc": Geometry(wdbc.draw, n=10),
}
DEFAULT_FEATURES = 10
CUT_DEPTH = 0.8


class Sample(NamedTuple):
    """One part of a dataset."""

    data: UncertainData
    y: Array


def name_of(dataset: Dataset) -> str:
    """The geometry, with the number of features if that is a choice."""
    if (fixed := GEOMETRIES[dataset.geometry].n) is None:
        return f"{dataset.geometry}_{dataset.n or DEFAULT_FEATURES}"
    if dataset.n not in (None, fixed):
        raise ValueError(f"datasets.n: {dataset.geometry} has {fixed} features")
    return dataset.geometry


def with_polytope(data: UncertainData, law: NoiseLaw, rng: np.random.Generator) -> UncertainData:
    """The box, less four corners. Each cut goes as deep as the law's support allows, or deeper."""
    n, box, support = data.shape[1], stated.box(data, law.name), law.support(data)
    cuts = rng.choice([-1, 1], (2, n)) * rng.uniform(0.5, 1.5, (2, n))
    cuts[0] = np.abs(cuts[0])  # the classes differ along this diagonal, so this cut matters
    cuts = np.vstack([cuts, -cuts])
    depths = []
    for cut in cuts:
        G = np.broadcast_to(cut, data.shape)
        depths.append(np.minimum(CUT_DEPTH * box.support(G), (support or box).support(G)))
    D = np.vstack([np.eye(n), -np.eye(n), cuts])
    room = np.column_stack([box.upper, -box.lower, *depths])
    return UncertainData(**data.fields, D=D, d=data.X @ D.T + room)


def generate(
    name: str, dataset: Dataset, law: NoiseLaw, seed: int, sizes: Sizes
) -> dict[str, Sample]:
    """The three parts. The points do not depend on the law, so that laws are compared in pairs."""
    drawn = GEOMETRIES[dataset.geometry].draw(name, dataset.n or DEFAULT_FEATURES, seed, sizes)
    samples = {
        p: Sample(law.describe(X, std), y) for p, (X, y, std) in zip(PARTS, drawn, strict=True)
    }
    data, y = samples["train"]
    if data.lower is not None and data.D is None:
        samples["train"] = Sample(with_polytope(data, law, stream(name, seed, "cuts")), y)
    return samples


def save(path: str | Path, seeds: list[dict[str, Sample]]) -> None:
    """Write each seed's parts to one file."""
    arrays = {
        f"{seed}/{part}/{field}": values
        for seed, samples in enumerate(seeds)
        for part, (data, y) in samples.items()
        for field, values in {**data.arrays, "y": y}.items()
    }
    with atomic(path) as temporary:
        np.savez(temporary, allow_pickle=False, **arrays)


def load(path: str | Path) -> list[dict[str, Sample]]:
    """What `save` wrote."""
    nested: dict[str, dict[str, dict[str, Any]]] = {}
    with np.load(path) as arrays:
        for key, values in arrays.items():
            seed, part, field = key.split("/")
            nested.setdefault(seed, {}).setdefault(part, {})[field] = values
    return [
        {
            part: Sample(y=fields.pop("y"), data=UncertainData(**fields))
            for part, fields in s.items()
        }
        for s in nested.values()
    ]
