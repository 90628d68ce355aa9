"""The sweep's uncertain datasets: a source's points, under a noise law, at a level and a seed."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rsvm.data import UncertainData
from rsvm.noise import NoiseLaw
from rsvm.reporting.atomic import atomic
from rsvm.sets import stated
from rsvm.study.config import Sizes
from rsvm.study.datasets.source import PARTS, Sample, Source
from rsvm.study.seeds import stream

CUT_DEPTH = 0.8


class Draw(NamedTuple):
    """The parts of one dataset, by name. Stated uncertainty has no `level`, which is then NaN."""

    level: float
    seed: int
    parts: dict[str, Sample]


def generate(name: str, source: Source, law: NoiseLaw, seeds: int, sizes: Sizes) -> list[Draw]:
    """The points depend on neither the law nor the level, so that both are compared in pairs."""
    source, draws = source.with_two_classes(), []
    for seed in range(seeds):
        points = source.draw(name, seed, (sizes.train, sizes.validation, sizes.test))
        for level in [np.nan] if source.states_uncertainty else sizes.noise:
            parts = [Sample(under(law, data, np.nan_to_num(level, nan=1)), y) for data, y in points]
            data, y = parts[0]
            if data.lower is not None and data.D is None:
                parts[0] = Sample(with_polytope(data, law, stream(name, seed, "cuts")), y)
            draws.append(Draw(level, seed, dict(zip(PARTS, parts, strict=True))))
    return draws


def natural_law(data: UncertainData) -> str | None:
    """The law that keeps stated correlations or bounds. Any law can keep mere deviations."""
    return "gaussian" if data.is_correlated else None if data.lower is None else "uniform_box"


def under(law: NoiseLaw, data: UncertainData, level: float = 1) -> UncertainData:
    """The points as the models are told them, or an error if the law cannot keep what is stated."""
    if natural_law(data) is None:
        return law.describe(data.X, level * np.asarray(data.marginal_std))
    if data.is_correlated and "gaussian" not in law.traits:
        raise ValueError(f"{law.name} noise cannot keep the table's correlations: use gaussian")
    if not data.is_correlated and "bounded" not in law.traits:
        raise ValueError(f"{law.name} noise cannot keep the table's bounds: use uniform_box")
    law.source(data := data.replace(cov=data.cov))
    return data if data.lower is not None else data.with_bounds(sigmas=3)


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


def save(path: str | Path, draws: list[Draw]) -> None:
    """Write them to one file."""
    arrays = {
        f"{k}/{part}/{field}": values
        for k, draw in enumerate(draws)
        for part, (data, y) in draw.parts.items()
        for field, values in {**data.arrays, "y": y}.items()
    }
    with atomic(path) as temporary:
        np.savez(temporary, allow_pickle=False, draws=[draw[:2] for draw in draws], **arrays)


def load(path: str | Path) -> list[Draw]:
    """What `save` wrote."""
    with np.load(path) as file:
        arrays = dict(file)
    draws = [Draw(level, int(seed), {}) for level, seed in arrays.pop("draws")]
    parts: dict[tuple[int, str], dict[str, Any]] = {}
    for key, values in arrays.items():
        k, part, field = key.split("/")
        parts.setdefault((int(k), part), {})[field] = values
    for (k, part), fields in parts.items():
        draws[k].parts[part] = Sample(y=fields.pop("y"), data=UncertainData(**fields))
    return draws
