"""Uncertain datasets: a geometry, a noise law and a seed."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.noise import NoiseLaw
from rsvm.sets import stated
from rsvm.study.files import atomic
from rsvm.study.seeds import stream

PARTS = ("train", "validation", "test")
# The distance between the class means, the positive class's share, and the width of a gap.
GEOMETRIES = {
    "overlapping": (3.0, 0.5, None),
    "imbalanced": (3.0, 0.15, None),
    "separable": (3.0, 0.5, 1.0),
}
CUT_DEPTH = 0.8


class Sample(NamedTuple):
    data: UncertainData
    y: Array


def points(geometry: str, n: int, m: int, noise: float, rng: np.random.Generator) -> list[Array]:
    """X, y and a noise size for each point and feature. The classes are unit Gaussians."""
    distance, share, gap = GEOMETRIES[geometry]
    y = np.where(np.arange(m) < max(2, round(share * m)), 1.0, -1.0)
    u = np.full(n, 1 / np.sqrt(n))
    X = rng.normal(size=(m, n)) + np.outer(y, u) * distance / 2
    if gap is not None:
        margin = y * (X @ u)
        X += np.outer(y * (np.abs(margin) + gap / 2 - margin), u)
    return [X, y, noise * rng.uniform(0.5, 1.5, (m, 1)) * rng.uniform(0.5, 1.5, (m, n))]


def _wdbc(train: int, rng: np.random.Generator) -> list[list[Array]]:
    """The ten means with their standard errors, standardised on the training part alone."""
    from sklearn.datasets import load_breast_cancer

    table, benign = load_breast_cancer(return_X_y=True)
    order, train = rng.permutation(len(table)), min(train, len(table) // 2)
    X, std, y = table[:, :10], table[:, 10:20], 1.0 - 2 * benign
    centre, scale = X[order[:train]].mean(axis=0), X[order[:train]].std(axis=0)
    parts = np.split(order, [train, (train + len(order)) // 2])
    return [[(X[i] - centre) / scale, y[i], std[i] / scale] for i in parts]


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
    name: str, geometry: str, n: int, law: NoiseLaw, seed: int, sizes: dict[str, float]
) -> dict[str, Sample]:
    """The three parts. The points do not depend on the law, so that laws are compared in pairs."""
    if geometry == "wdbc":
        drawn = _wdbc(int(sizes["train"]), stream(name, seed))
    else:
        drawn = [
            points(geometry, n, int(sizes[part]), sizes["noise"], stream(name, seed, part))
            for part in PARTS
        ]
    samples = {
        p: Sample(law.describe(X, std), y) for p, (X, y, std) in zip(PARTS, drawn, strict=True)
    }
    data, y = samples["train"]
    if data.lower is not None and data.D is None:
        samples["train"] = Sample(with_polytope(data, law, stream(name, seed, "cuts")), y)
    return samples


def save(path: str | Path, seeds: list[dict[str, Sample]]) -> None:
    arrays = {
        f"{seed}/{part}/{field}": values
        for seed, samples in enumerate(seeds)
        for part, (data, y) in samples.items()
        for field, values in {**data.fields, "y": y}.items()
    }
    with atomic(path) as temporary:
        np.savez(temporary, allow_pickle=False, **arrays)


def load(path: str | Path) -> list[dict[str, Sample]]:
    nested: dict[str, dict[str, dict[str, Array]]] = {}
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
