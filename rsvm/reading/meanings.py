"""The scale and the unit of a column of errors, by its name and by what the file says."""

import re
from typing import Any

import numpy as np

from rsvm.reading import scales, units
from rsvm.reading.cells import Cells
from rsvm.reading.claims import Claim
from rsvm.reading.contents import Sample
from rsvm.reading.rules import POSITION_ERROR, SURVEY_COLUMNS
from rsvm.reading.words import split_unit


def error_fields(claims: list[Claim], sample: Sample, by_hand: bool = False) -> dict[str, Any]:
    """Those of a `Feature`, from the one or two columns of its error bar."""
    first = claims[0]
    scale, own = meaning(first, sample)
    unit = unit_of(first.target, sample.cells, first.loose)
    if by_hand:
        # To pair two columns says that units which do not convert are the same.
        power, kept = scales.POWERS.get(scale, 1), (*units.RELATIVE, scales.UNKNOWN)
        own = own if own in kept or units.factor(own, unit, power) else None
    elif own is None and _seems_in_another_unit(first, scale, sample):
        own = scales.UNKNOWN
    fields = {"scale": scale, "error_unit": own, "unit": unit}
    if len(claims) == 2 and first.marking.role == "interval":
        ends = sorted(claims, key=lambda claim: claim.marking.side or "")
        return fields | {"interval": [claim.column for claim in ends]}
    return fields | {"errors": [claim.column for claim in claims]}


def meaning(claim: Claim, sample: Sample) -> tuple[str, str | None]:
    """The error's scale, and its unit if that is not the value's."""
    cells, scale, unit = sample.cells, claim.marking.scale, _error_unit(claim, sample)
    if scale not in (None, scales.UNKNOWN):
        return str(scale), unit
    known = {scales.UNKNOWN} if unit in units.RELATIVE else set()
    described = scales.mentioned_scales(cells.descriptions.get(claim.column, "")) - known
    if len(described) == 1:
        return described.pop(), unit
    doubted = scale or described or cells.remark_on_scale(claim.column, {*known, scales.ONE_SIGMA})
    return scales.UNKNOWN if doubted else scales.ONE_SIGMA, unit


def is_plain(claim: Claim, sample: Sample) -> bool:
    """Whether the column holds a number of standard deviations, in the value's unit."""
    scale, unit = meaning(claim, sample)
    return claim.marking.role != "interval" and "sigma" in scale and unit is None


def enclose(sides: list[Claim], sample: Sample) -> bool:
    """Whether two columns lie on either side of the value in every row, as the ends of a bar do."""
    value, *ends = (sample[c].values for c in (sides[0].target, *(side.column for side in sides)))
    rows = np.isfinite(value + sum(ends))
    value, low, high = value[rows], np.min(ends, axis=0)[rows], np.max(ends, axis=0)[rows]
    signed = (low <= 0).all() and (high >= 0).all()
    return (
        len(ends) == 2 and len(value) >= 5 and not signed and all((low <= value) & (value <= high))
    )


def unit_of(column: str, cells: Cells, unbracketed: bool = False) -> str | None:
    """The one that the file gives, or else the name."""
    return cells.units.get(column) or split_unit(column, unbracketed)[1]


def _error_unit(claim: Claim, sample: Sample) -> str | None:
    column, target, marking, loose = claim
    own, unit = (unit_of(name, sample.cells, loose) for name in (column, target))
    own = None if target in (column, own) else own  # as in `err(x)`
    percent = marking.unit == units.PERCENT or units.is_percent(own)
    if not (percent or marking.unit == "relative"):
        return marking.unit or (None if own == unit else own)
    sizes = np.abs(sample[column].numbers)
    small = not len(sizes) or np.median(sizes) < 0.3
    if not percent:  # it is a percentage after all, if it is too large for a fraction
        return units.FRACTION if small else scales.UNKNOWN
    said_relative = re.search("rel|frac|rs[de]|cv|variation", marking.words)
    if units.is_percent(f"{target} {unit}") and not said_relative:
        return None if column == target or (own and own == unit) else scales.UNKNOWN
    # A workbook stores 0.02 where it shows 2%.
    return scales.UNKNOWN if small and column in sample.cells.stored else units.PERCENT


def _seems_in_another_unit(claim: Claim, scale: str, sample: Sample) -> bool:
    """For a position's error, or one that counts in the value's last digits."""
    cells = sample.cells
    if claim.column in cells.units or claim.column == claim.target or "sigma" not in scale:
        return False
    if POSITION_ERROR.fullmatch(claim.column):
        return not SURVEY_COLUMNS.isdisjoint(map(str.lower, cells.columns))
    if claim.marking.role == "interval":
        return False
    values, errors = sample[claim.target].numbers, np.abs(sample[claim.column].numbers)
    varied = len(set(values)) >= 5 and len(set(errors)) > 1
    return bool(varied and not (errors % 1).any() and np.median(errors) > 50 * values.std())
