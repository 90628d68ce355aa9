"""Every built-in formulation, by name."""

from rsvm.data import UncertainData
from rsvm.formulations.base import Formulation
from rsvm.formulations.bernstein import Bernstein, BernsteinBox
from rsvm.formulations.best_case import BestCase
from rsvm.formulations.chebyshev import Chebyshev, ChebyshevBox, Gaussian
from rsvm.formulations.chernoff import Chernoff
from rsvm.formulations.expected_hinge import ExpectedHinge
from rsvm.formulations.nominal import Nominal
from rsvm.formulations.worst_case import Interval, LinearProgramBall, NormBall, Polyhedral

FORMULATIONS: dict[str, Formulation] = {
    formulation.name: formulation
    for formulation in (
        Nominal(),
        BestCase(),
        NormBall(),
        LinearProgramBall(),
        Interval(),
        Polyhedral(),
        Chebyshev(),
        Bernstein(),
        BernsteinBox(),
        Gaussian(),
        ChebyshevBox(),
        Chernoff(),
        ExpectedHinge(),
    )
}

_AUTO = {
    "std": "chebyshev",
    "cov": "chebyshev",
    "D": "polyhedral",
    "lower": "interval",
    "radius": "ball",
    "mean_lower": "chebyshev",  # which then says that it needs a std
    "X": "nominal",
}


def resolve(formulation: str | Formulation, data: UncertainData) -> Formulation:
    """The formulation of that name; for "auto", the first that the data can supply."""
    if isinstance(formulation, Formulation):
        return formulation
    if formulation == "auto":
        formulation = next(name for field, name in _AUTO.items() if field in data.arrays)
    if not isinstance(formulation, str) or formulation not in FORMULATIONS:
        raise ValueError(
            f"formulation must be a Formulation object or one of auto, {', '.join(FORMULATIONS)}; "
            f"got {formulation!r}"
        )
    return FORMULATIONS[formulation]
