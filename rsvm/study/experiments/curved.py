"""The data of the experiments with kernels."""

from rsvm.data import UncertainData
from rsvm.noise import LAWS
from rsvm.study.datasets.source import Sample
from rsvm.study.seeds import stream

SHAPES = ("moons", "circles")
KERNEL_C = 10.0


def curved(shape: str, m: int, noise: str, *identity: object, level: float = 0.05) -> Sample:
    """Moons or circles, with noise of about `level` times each feature's deviation."""
    from sklearn.datasets import make_circles, make_moons

    rng = stream(shape, *identity)
    seed = int(rng.integers(2**31))
    if shape == "moons":
        X, y = make_moons(m, noise=0.1, random_state=seed)
    else:
        X, y = make_circles(m, noise=0.05, factor=0.5, random_state=seed)
    data: UncertainData = LAWS[noise].describe(
        X, level * X.std(axis=0) * rng.uniform(0.5, 1.5, X.shape)
    )
    return Sample(data, y)
