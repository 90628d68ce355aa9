"""What each bound demands of one point: its clearance, in standard deviations along w."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from rsvm.arrays import Array
from rsvm.bernstein import nu_exact
from rsvm.data import UncertainData
from rsvm.errors import MissingFieldError
from rsvm.formulations import FORMULATIONS, Formulation
from rsvm.formulations.base import ChanceConstrained
from rsvm.knobs import Knobs, checked

BOUNDS = (
    "gaussian", "chebyshev", "chebyshev_box", "bernstein", "bernstein_box", "chernoff", "interval",
)  # fmt: skip
ASSUMPTIONS = {
    "moments": "the mean and deviation",
    "bounded": "the half-width",
    "independent": "independence",
    "gaussian": "a Gaussian law",
}
MAX_FEATURES, MAX_WIDTH = 10_000, 1e6


@dataclass(frozen=True)
class Noise:
    """Centred noise on `n` features that weigh the same, each within `width` of its deviations."""

    width: float
    n: int

    @classmethod
    def stated(cls, half_width: Any, std: Any, n: Any) -> "Noise":
        """From a user's numbers, or an error if no law has them."""
        half_width, std = (
            checked(name, value, lambda x: 0 < x < np.inf, "positive and finite")
            for name, value in (("half_width", half_width), ("std", std))
        )
        whole = f"a whole number from 1 to {MAX_FEATURES:,}"
        n = checked("n", n, lambda x: 1 <= x <= MAX_FEATURES and x % 1 == 0, whole)
        if std > half_width * (1 + 1e-12):
            raise ValueError(
                f"no noise within a half-width of {half_width:g} has a std of {std:g}: the std is "
                "at most the half-width, and for uniform noise it is 0.577 times that"
            )
        if half_width > MAX_WIDTH * std:
            raise ValueError(f"half_width must be at most {MAX_WIDTH:,.0f} times std")
        return cls(max(half_width / std, 1), int(n))

    @property
    def point(self) -> tuple[UncertainData, Array]:
        """A point with this noise, and the unit vector along which it is measured."""
        data = UncertainData(np.zeros((1, self.n)), std=1).with_bounds(sigmas=self.width)
        return data, np.full((1, self.n), self.n**-0.5)

    def clearances(self, models: Mapping[str, Formulation], risks: Iterable[float]) -> pd.DataFrame:
        """A row for each model and each of the risks that it admits."""
        (data, G), rows = self.point, []
        for epsilon in risks:
            for name, model in models.items():
                risk = model.declared_knobs().get("epsilon")
                if risk is None or risk.admits(epsilon):
                    with suppress(MissingFieldError):  # a user's model may need more than this
                        clearance = model.protection(data, Knobs(epsilon=epsilon), G)[0]
                        rows.append((epsilon, name, float(clearance)))
        return pd.DataFrame(rows, columns=["epsilon", "curve", "clearance"])


def crossing(v: float, nu: float | None = None) -> float:
    """The risk below which Bernstein demands less than Chebyshev, for v = (std / half-width)^2.

    There (1 - epsilon) / epsilon = 2 (nu^2 / v) ln(1 / epsilon). By default nu is that of (42).
    """
    ratio = (nu or float(nu_exact(np.zeros(1), np.array([v]))[0])) ** 2 / v
    return float(np.exp(brentq(lambda x: np.expm1(-x) + 2 * ratio * x, -700, np.log(0.5))))


def with_bounds_of(formulations: Iterable[Formulation]) -> dict[str, Formulation]:
    """The built-in bounds, and then those of these formulations that promise something."""
    own = {each.name: each for each in formulations if each.bound(Knobs()) < 1}
    return {name: FORMULATIONS[name] for name in BOUNDS} | own


def compare_bounds(
    *, half_width: float, std: float, n: int, epsilon: float, others: Sequence[Formulation] = ()
) -> pd.DataFrame:
    """Find what each bound demands of a point whose features have the same noise and weight.

    Parameters
    ----------
    half_width, std : float
        Each feature's noise has mean 0 and this standard deviation, and stays within the
        half-width. Only their ratio matters.
    n : int
        The number of features, up to 10,000.
    epsilon : float in (0, 1)
        The accepted risk that the noise uses up the clearance.
    others : sequence of Formulation, optional
        Your own, to compare too.

    Returns
    -------
    DataFrame
        By formulation: the `clearance` from the margin that it demands, in standard deviations of
        the score, and what it `assumes`. `gaussian` has no row above a risk of 0.5.
        ``attrs["crossing"]`` is the risk below which Bernstein demands less than Chebyshev.

    Examples
    --------
    >>> from rsvm import compare_bounds
    >>> table = compare_bounds(half_width=1, std=0.2, n=50, epsilon=0.05)
    >>> table.clearance[["chebyshev", "bernstein", "chernoff"]].round(2).tolist()
    [4.36, 4.82, 3.04]
    >>> round(table.attrs["crossing"], 3)
    0.038
    """
    noise, models = Noise.stated(half_width, std, n), with_bounds_of(others)
    epsilon = checked("epsilon", epsilon, lambda x: 0 < x < 1, "in (0, 1)")
    table = noise.clearances(models, [epsilon]).set_index("curve")[["clearance"]]
    table["assumes"] = [_assumed(models[name]) for name in table.index]
    table = table.rename_axis("formulation")
    table.attrs["crossing"] = crossing(noise.width**-2)
    return table


def _assumed(model: Formulation) -> str:
    if not isinstance(model, ChanceConstrained):
        return ASSUMPTIONS["bounded"] if model.name in BOUNDS else "that its set holds the noise"
    needs = [text for trait, text in ASSUMPTIONS.items() if trait in model.assumptions]
    # The clearance is in deviations of the score, which are known only with the correlations.
    if model.name in BOUNDS and "independent" not in model.assumptions:
        needs.insert(1, "the correlations")
    return ", ".join(needs)
