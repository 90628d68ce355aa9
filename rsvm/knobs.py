"""Knobs: a model's hyperparameters, each declared once.

The estimators check a value against its declaration. The study, the tuning, the commands' flags
and the advice after a collapse all read the same one.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from math import inf
from typing import Any, Literal, Self


def checked(name: str, value: Any, valid: Callable[[float], bool], wanted: str) -> float:
    """`value` as a float if it is `valid`; otherwise an error that says what is `wanted`."""
    with suppress(TypeError, ValueError):
        if valid(number := float(value)):
            return number
    raise ValueError(f"{name} must be {wanted}; got {value!r}")


@dataclass(frozen=True)
class Knob:
    """The declaration of a hyperparameter.

    Parameters
    ----------
    default : float or str
        Its value where none is given.
    range : str, optional
        An interval, such as ``"(0, 1]"`` or ``"[1, inf)"``.
    grid : tuple, optional
        The values that tuning tries, and the study unless its config lists others. Of two that
        score alike the safer wins, or else the earlier. By default, `default` alone.
    safer : {"higher", "lower"}, optional
        The direction in which the model guards against more, and at last collapses.
    weak_grid : tuple, optional
        Tried only if all of `grid` collapses: beside it, these would win by guarding against
        next to nothing.
    choices : tuple, optional
        The only values allowed.
    meaning : str, optional
        For the commands' help.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> from rsvm import Knob
    >>> from rsvm.formulations import WorstCase
    >>> @dataclass
    ... class Budget(WorstCase):
    ...     name = "budget"
    ...     gamma: float = Knob(2.0, "[0, inf)", grid=(1, 2, 4), safer="higher").field()
    >>> Budget().declared_knobs()["gamma"].candidates()
    [4, 2, 1]
    """

    default: Any
    range: str | None = None
    grid: tuple[Any, ...] = ()
    safer: Literal["higher", "lower"] | None = None
    weak_grid: tuple[Any, ...] = ()
    choices: tuple[Any, ...] = ()
    meaning: str = ""

    def field(self) -> Any:
        """A dataclass field that carries this declaration."""
        return field(default=self.default, metadata={"knob": self})

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The ends of the range."""
        low, high = map(float, self.range[1:-1].split(",")) if self.range else (-inf, inf)
        return low, high

    @property
    def remedy(self) -> str:
        """The verb that undoes a collapse."""
        return "lower" if self.safer == "higher" else "raise"

    def admits(self, value: Any) -> bool:
        """Whether `value` is among the choices, and in the range.

        Parameters
        ----------
        value : float or str
            A candidate.

        Returns
        -------
        bool
            False for NaN.
        """
        if self.choices or self.range is None:
            return not self.choices or value in self.choices
        (low, high), left, right = self.limits, self.range[0] == "[", self.range[-1] == "]"
        return bool(low < value < high or (left and value == low) or (right and value == high))

    def check(self, name: str, value: Any) -> Any:
        """The value, or an error. A number may come as text, as 5e-1 does from YAML.

        Parameters
        ----------
        name : str
            What the error calls the knob.
        value : float or str
            As it was given.

        Returns
        -------
        float or str
            A number, unless the knob is text.
        """
        if isinstance(value, str) and not isinstance(self.default, str):
            with suppress(ValueError):
                value = int(value) if value.lstrip("-").isdigit() else float(value)
            if isinstance(self.default, bool):
                value = {"true": True, "false": False}.get(str(value).lower(), value)
        with suppress(TypeError, ValueError):
            wrong_kind = isinstance(value, str) and isinstance(self.default, int | float)
            if self.admits(value) and not wrong_kind:
                return value
        wanted = " or ".join(f"{name}={choice}" for choice in self.choices)
        raise ValueError(
            f"{name} must be {wanted or (f'in {self.range}' if self.range else 'a number')}; "
            f"got {value!r}"
        )

    def candidates(self, weak: bool = False) -> list[Any]:
        """The values to try, the safest first.

        Parameters
        ----------
        weak : bool, default=False
            Those of `weak_grid`, if it has any.

        Returns
        -------
        list
            In the order in which they win ties.
        """
        values = list((weak and self.weak_grid) or self.grid or [self.default])
        return sorted(values, reverse=self.safer == "higher") if self.safer else values


# A small C has the wider margin, so it comes first and wins ties.
COST = Knob(1.0, "(0, inf]", (0.01, 0.1, 1.0, 10.0, 100.0), meaning="the cost of slack")
ETA = Knob(
    1.0,
    "[0, inf)",
    grid=(1.0, 0.5, 0.25, 0.1, 0.03),
    safer="higher",
    weak_grid=(0.01, 0.003, 0.001),
    meaning="scales the bounds",
)
EPSILON = Knob(
    0.1,
    "(0, 1]",
    grid=(0.01, 0.05, 0.1, 0.2, 0.35, 0.5),
    safer="lower",
    weak_grid=(0.7, 0.9, 0.99),
    meaning="each point's risk",
)
NORM = Knob(2.0, "[1, inf]", meaning="the norm of a ball")


@dataclass(frozen=True)
class Knobs:
    """The values of the knobs that formulations share, which the estimators take as parameters."""

    eta: float = ETA.field()
    epsilon: float = EPSILON.field()
    p: float = NORM.field()

    def __post_init__(self) -> None:
        for name, knob in SHARED.items():
            object.__setattr__(self, name, float(knob.check(name, getattr(self, name))))

    @classmethod
    def of(cls, estimator: Any) -> Self:
        """The values that an estimator has.

        Parameters
        ----------
        estimator : RobustSVC or RobustSVR
            It need not be fitted.

        Returns
        -------
        Knobs
            Checked against their ranges.
        """
        return cls(**{name: getattr(estimator, name) for name in SHARED})


def declarations(owner: Any) -> dict[str, Knob]:
    """A dataclass's fields as knobs. A plain field declares only its default."""
    return {
        each.name: each.metadata.get("knob") or Knob(getattr(owner, each.name))
        for each in fields(owner)
    }


SHARED = declarations(Knobs)
PARAMETERS = {"C": COST, **SHARED}  # every knob that is a parameter of the estimators
