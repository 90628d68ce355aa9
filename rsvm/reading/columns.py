"""Which columns are a feature's value, error bars and bounds, going by their names."""

import re
from collections import defaultdict
from collections.abc import Iterable

from rsvm.phrases import listed
from rsvm.reading.names import Names, folded
from rsvm.reading.options import TableOptions
from rsvm.schema import Strict

_ERROR = (
    "(?:err|error|errs|std|sd|stdev|stddev|stderr|std_dev|std_err|sigma|sig|se|sem|unc|uncertainty)"
)
_LOW, _HIGH = "(?:lo|low|min|lower|lb)", "(?:hi|high|max|upper|ub)"
# The first match wins, so that x_err_lo is one side of an error bar, and no bound on x_err.
_ROLES = [
    (role, re.compile(pattern.replace("_", r"[\s_.-]+"), re.IGNORECASE))
    for role, pattern in (
        ("above", f"(.+?)_{_ERROR}(?:_)?(?:1|plus|pos|up|{_HIGH})"),
        ("below", f"(.+?)_{_ERROR}(?:_)?(?:2|minus|neg|down|{_LOW})"),
        ("error", f"(.+?)_{_ERROR}"),
        ("error", "(.+?)(?:err|error|std|sd)"),
        ("error", f"(?:e|{_ERROR})_(.+)"),
        ("lower", f"(.+)_{_LOW}"),
        ("upper", f"(.+)_{_HIGH}"),
        ("lower", f"{_LOW}_(.+)"),
        ("upper", f"{_HIGH}_(.+)"),
    )
]


class Feature(Strict):
    """A feature's columns. Without `value` it is the middle of its bounds."""

    name: str
    value: str | None
    errors: tuple[str, ...] = ()  # a standard deviation, or its two sides
    bounds: tuple[str, str] | None = None

    @property
    def columns(self) -> list[str]:
        """All of them."""
        return [*filter(None, [self.value]), *self.errors, *(self.bounds or ())]

    @property
    def is_uncertain(self) -> bool:
        """Whether it has error bars or bounds."""
        return bool(self.errors or self.bounds)


def recognise(columns: list[str], options: TableOptions) -> list[Feature]:
    """Every column as a feature or as a part of one, in the order of the file."""
    names = Names(columns)
    errors = {
        names[name]: tuple(names[side] for side in ([sides] if isinstance(sides, str) else sides))
        for name, sides in options.errors.items()
    }
    bounds = {
        names.get(name) or name: (names[low], names[high])
        for name, (low, high) in options.bounds.items()
    }
    mapped = {column for group in (*errors.values(), *bounds.values()) for column in group}
    for name, found in _claims((c for c in columns if c not in mapped), names).items():
        if name in columns and name not in errors and (sides := _error_columns(name, found)):
            errors[name] = sides
        if name not in bounds and found["lower"] and found["upper"]:
            bounds[name] = _only(name, found["lower"]), _only(name, found["upper"])
    parts = {column for group in (*errors.values(), *bounds.values()) for column in group}
    features = [
        Feature(
            name=name,
            value=name if name in columns else None,
            errors=errors.get(name, ()),
            bounds=bounds.get(name),
        )
        for name in dict.fromkeys([*columns, *bounds])
        if name not in parts
    ]
    position = {column: j for j, column in enumerate(columns)}
    return sorted(features, key=lambda feature: position[feature.columns[0]])


def looks_like_uncertainty(column: str) -> bool:
    """Whether the name is that of an error bar or a bound."""
    return any(pattern.fullmatch(_split_unit(column)[0]) for _, pattern in _ROLES)


def _split_unit(column: str) -> tuple[str, str]:
    """The name and its unit. The bracket in `mass (SD)` holds no unit."""
    if not (match := re.fullmatch(r"(.+?)[ _]*[(\[]([^()\[\]]+)[)\]]", column)):
        return column, ""
    if re.fullmatch(f"{_ERROR}|lower|upper|min|max", match[2], re.IGNORECASE):
        return f"{match[1]}_{match[2]}", ""
    return match[1], match[2]


def _claims(columns: Iterable[str], names: Names) -> dict[str, dict[str, list[str]]]:
    """By feature and role, the columns whose names claim that role."""
    claims: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    spelling: dict[str, str] = {}
    with_unit = defaultdict(list)
    for column in names:
        with_unit[folded(_split_unit(column)[0])].append(column)
    for column in columns:
        bare, unit = _split_unit(column)
        for role, pattern in _ROLES:
            if match := pattern.fullmatch(bare):
                value = _value_column(match[1], column, names, with_unit)
                if value is not None or role in ("lower", "upper"):
                    stem = f"{match[1]} ({unit})" if unit else match[1]
                    claims[value or spelling.setdefault(folded(stem), stem)][role].append(column)
                    break
    return claims


def _value_column(
    stem: str, column: str, names: Names, with_unit: dict[str, list[str]]
) -> str | None:
    """The column whose uncertainty `column` is. An error in % is no error in the value's unit."""
    unit = _split_unit(column)[1]
    for name in (stem, f"{stem}_mean", f"mean_{stem}"):
        if not unit and (value := names.get(name)):
            return value
        if found := with_unit.get(folded(name)):
            same = [other for other in found if unit in ("", _split_unit(other)[1])]
            if len(same) != 1:
                raise ValueError(
                    f"{column!r} and {listed(found)} may differ in their units: "
                    "if they do not, pair them with --error or --bounds"
                )
            return same[0]
    return None


def _error_columns(name: str, found: dict[str, list[str]]) -> tuple[str, ...]:
    symmetric, sides = found["error"], found["above"] + found["below"]
    if not sides and sorted(column[:2] for column in symmetric) == ["E_", "e_"]:
        return tuple(symmetric)  # VizieR's two sides
    if not symmetric and len(found["above"]) == len(found["below"]) == 1:
        return tuple(sides)
    if len(sides) == 1 and not symmetric:
        raise ValueError(
            f"{sides[0]!r} is one side of an error bar, and the other is missing: "
            f"to use it for both, give --error {name} {sides[0]}"
        )
    return (_only(name, symmetric + sides),) if symmetric or sides else ()


def _only(name: str, columns: list[str]) -> str:
    if len(columns) > 1:
        raise ValueError(
            f"the uncertainty of {name!r} is ambiguous, with the columns {listed(columns)}: "
            "choose with --error or --bounds"
        )
    return columns[0]
