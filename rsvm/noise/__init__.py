"""Noise laws: how to sample them, their exact tails, and which assumptions they meet."""

from rsvm.noise.ball import UniformBall
from rsvm.noise.base import NoiseLaw
from rsvm.noise.beta import BetaBox, UniformBox
from rsvm.noise.comonotone import Comonotone
from rsvm.noise.gaussian import Correlated, Gaussian
from rsvm.noise.two_point import TwoPoint

LAWS: dict[str, NoiseLaw] = {
    law.name: law
    for law in (
        Gaussian(),
        UniformBox(),
        UniformBall(),
        BetaBox(),
        TwoPoint(),
        Comonotone(),
        Correlated(),
    )
}

__all__ = ["LAWS", "NoiseLaw", "resolve"]


def resolve(noise: str | NoiseLaw) -> NoiseLaw:
    """The law of that name."""
    if isinstance(noise, NoiseLaw):
        return noise
    if not isinstance(noise, str) or noise not in LAWS:
        raise ValueError(
            f"noise must be a NoiseLaw object or one of {', '.join(LAWS)}; got {noise!r}"
        )
    return LAWS[noise]
