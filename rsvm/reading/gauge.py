"""One feature's numbers, from its columns: in one unit, and with errors as standard deviations."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from rsvm.arrays import Array
from rsvm.reading import scales, units
from rsvm.reading.cells import Cells
from rsvm.reading.censoring import flagged_sides, limit_ranges, questions_on_limits
from rsvm.reading.feature import Feature
from rsvm.reading.layout import Layout
from rsvm.reading.notation import BELOW, MEASURED
from rsvm.reading.numbers import LARGEST, Numbers, Stated
from rsvm.reading.words import split_unit


class Reading(NamedTuple):
    """Arrays (rows,), with NaN for an empty cell. An exact feature is its own bounds."""

    values: Array
    errors: Array  # the larger side of those that are stated
    unstated: Array  # where an error, or one side of it, is empty
    lower: Array
    upper: Array
    limited: Array  # where there is only a limit, which the layout gives no way to use


class Gauge:
    """It reads the features of a layout. A column that the table lacks counts as empty."""

    def __init__(self, cells: Cells, layout: Layout, ask_of_limits: bool) -> None:
        self.cells, self.layout, self.ask_of_limits = cells, layout, ask_of_limits
        self.found = {c: cells.names.get(c) for f in layout.features for c in f.columns}
        flags = {feature.flag for feature in layout.features}
        wanted = (name for column, name in self.found.items() if name and column not in flags)
        bars = (self.found[c] for f in layout.features for c in f.errors if c != f.value)
        self.numbers = Numbers(cells, wanted, set(filter(None, bars)), layout)
        self.empty = np.full(len(cells), np.nan)

    def read(self, feature: Feature, column: str | None) -> Reading:
        """The feature, with its value from this column: its own, or one of its replicates."""
        unit = self._unit(feature)
        stated = self._stated(column, unit, strict=column != feature.value)
        x, shape = stated.values, self.empty.shape
        if stated.errors is not None and column not in feature.errors:
            cause = (
                "holds an error too: give the column as its own errors, in --error or a --layout"
            )
            self._refuse(~np.isnan(stated.errors), column, cause)
        low = high = x
        if ends := feature.bounds or feature.interval:
            low, high = self._ends(ends, x, feature)
            if feature.bounds or column is None:
                x = np.where(np.isnan(x), (low + high) / 2, x)
        errors, unstated = np.broadcast_to(0.0, shape), np.broadcast_to(False, shape)
        if feature.has_errors:
            errors, unstated = self._errors(feature, x, stated)
            # An infinite error, such as an inverse variance of 0, says that nothing was measured.
            blank = (errors == np.inf) | (np.isinf(x) & np.isnan(errors))
            if blank.any():
                x, errors = np.where(blank, np.nan, x), np.where(blank, np.nan, errors)
        self._refuse_huge(x, column)
        if not feature.bounds:
            low = high = x
        reading = Reading(x, errors, unstated, low, high, np.broadcast_to(False, shape))
        return self._with_limits(reading, feature, column, stated.sides)

    def plain(self, column: str, unit: str | None = None) -> Array:
        """A column that holds nothing but numbers. An infinite one counts as empty."""
        values, errors, _, sides = self._stated(column, unit, strict=True)
        for extra in (None if errors is None else ~np.isnan(errors), sides):
            if extra is not None:
                self._refuse(extra != 0, column, "is not a plain number: correct it")
        values = np.where(np.isinf(values), np.nan, values)
        self._refuse_huge(values, column)
        return values

    def _unit(self, feature: Feature) -> str | None:
        return feature.unit or self.cells.units.get(self.found.get(feature.value or "") or "")

    def _stated(
        self, column: str | None, unit: str | None, power: int = 1, strict: bool = False
    ) -> Stated:
        """Converted to the `unit` to that power, if the file gives the column one.

        The layout may overrule a unit that does not convert, unless this is `strict`.
        """
        if column is None or (name := self.found[column]) is None:
            return Stated(self.empty)
        stated, own = self.numbers[name], self.cells.units.get(name)
        own = own or (split_unit(name)[1] if strict else None)
        if unit is None or (factor := units.factor(own, unit, power)) == 1:
            return stated
        if factor is None:
            if strict or own != self.layout.units.get(column):
                cause = f"is in {own!r}, which does not convert to {unit!r}: convert the file"
                self.cells.questions.ask(name, cause)
            return stated
        self.cells.notes.append(f"converted {name!r} from {own!r}, as the file has it")
        errors, relative = stated.errors, stated.percent is not None and stated.percent
        errors = None if errors is None else errors * np.where(relative, 1, factor)
        return stated._replace(values=stated.values * factor, errors=errors)

    def _ends(self, columns: tuple[str, str], x: Array, feature: Feature) -> tuple[Array, Array]:
        low, high = (self.plain(column, self._unit(feature)) for column in columns)
        first, second, name = *columns, feature.name
        self._refuse(low > high, first, f"is above the upper bound in {second!r}")
        hint = "; if it is a distance from the value, give it in a --layout as errors"
        self._refuse((x < low) & (low <= high), first, f"is a lower bound above {name!r}{hint}")
        self._refuse((x > high) & (low <= high), second, f"is an upper bound below {name!r}{hint}")
        return low, high

    def _errors(self, feature: Feature, x: Array, value: Stated) -> tuple[Array, Array]:
        """The standard deviations, and where one of their columns is empty."""
        if feature.scale == scales.UNKNOWN:
            self._ask_scale(feature)
        if feature.interval:
            low, high = self._ends(feature.interval, x, feature)
            sides = [scales.deviations(side, feature.scale, x) for side in (x - low, high - x)]
        else:
            signed = len(feature.errors) == 2
            sides = [self._deviations(feature, c, x, value, signed) for c in feature.errors]
        errors, unstated = reduce(np.fmax, sides), np.isnan(reduce(np.add, sides))
        if feature.systematic:
            extra = self._deviations(feature, feature.systematic, x, value, False)
            errors, unstated = np.hypot(errors, np.nan_to_num(extra)), unstated | np.isnan(extra)
        return errors, unstated

    def _deviations(
        self, feature: Feature, column: str, x: Array, value: Stated, signed: bool
    ) -> Array:
        unit, power = feature.error_unit, scales.POWERS.get(feature.scale, 1)
        wanted = (unit, 1) if unit else (self._unit(feature), power)
        wanted = {units.PERCENT: ("%", 1), units.FRACTION: (None, 1)}.get(unit or "", wanted)
        stated = value if column == feature.value else self._stated(column, *wanted)
        sizes, after_sign, percent, _ = stated  # an error of `<0.01` is taken at its largest
        if column == feature.value:
            sizes = self.empty if after_sign is None else after_sign
        elif after_sign is not None:  # as in ±0.3
            self._refuse(~np.isnan(sizes + after_sign), column, "is no single error: correct it")
            sizes = np.fmax(sizes, after_sign)
        if (none := sizes == -np.inf).any():  # some catalogues' way to say so
            sizes = np.where(none, np.nan, sizes)
        if not signed and feature.scale != scales.SIGNAL_TO_NOISE:
            cause = (
                "is negative, which no standard deviation is: correct it, or declare it --missing"
            )
            self._refuse(sizes < 0, column, cause)
        sizes = np.abs(sizes)
        if np.fmax.reduce(sizes, initial=0) > LARGEST:
            self._refuse_huge(np.where(np.isinf(sizes), 0, sizes), column)
        factor: Array | float
        if unit in units.RELATIVE:
            factor = units.RELATIVE[str(unit)] * np.abs(x)
        elif percent is not None and percent[~np.isnan(sizes)].all():
            factor = 1.0
        else:
            factor = self._unit_factor(feature, column)
        if percent is not None:
            if units.is_percent(feature.unit) and unit != units.PERCENT:
                cause = f"may be in points or in {units.PERCENT}: drop the sign, or give that"
                self._refuse(percent, column, f"{cause} error_unit in a --layout")
            factor = np.where(percent, np.abs(x) / 100, factor)
        return scales.deviations(sizes, feature.scale, x) * factor

    def _unit_factor(self, feature: Feature, column: str) -> float:
        unit, power = feature.error_unit, scales.POWERS.get(feature.scale, 1)
        if factor := None if unit == scales.UNKNOWN else units.factor(unit, feature.unit, power):
            return float(factor ** (1 / power))
        other = f"in {feature.unit!r}" if feature.unit else "in none that is stated"
        cause = f"is in {unit!r} and its value {other}, so they may differ in their units"
        cause = "has an unknown unit" if unit == scales.UNKNOWN else cause
        remedy = f"give the unit and the error_unit, which may be {units.PERCENT!r}"
        self.cells.questions.ask(column, f"{cause}: in a --layout, {remedy} or {units.FRACTION!r}")
        return 1.0

    def _ask_scale(self, feature: Feature) -> None:
        column = (feature.errors or feature.interval or ("",))[0]
        cause = "is a margin or a confidence interval, and its level is not stated"
        remedy = "give --confidence 90 or the like, or its scale in a --layout"
        if remark := self.cells.remark_on_scale(column):
            cause = f"may not be one standard deviation, as the file says {remark!r}"
            remedy = (
                "give --confidence 95 or '2 sigma' or the like, or say what it is in a --layout"
            )
        self.cells.questions.ask(column, f"{cause}: {remedy}")

    def _with_limits(
        self, reading: Reading, feature: Feature, column: str | None, sides: Array | None
    ) -> Reading:
        """A limit becomes the interval between it and an end of the range, or else nothing."""
        if sides is None and not (feature.flag or feature.limit):
            return reading
        x, sides = reading.values, np.zeros(len(self.empty), int) if sides is None else sides
        if flag := self.found.get(feature.flag or ""):
            flagged = flagged_sides(self.cells, flag, feature.name, self.layout)
            sides = np.where(sides == MEASURED, flagged, sides)
        if feature.limit:
            limit = self.plain(feature.limit, self._unit(feature))
            under = ((sides == MEASURED) & (x < limit)) | (np.isnan(x) & ~np.isnan(limit))
            x, sides = np.where(under, limit, x), np.where(under, BELOW, sides)
        limits, (low, high) = sides != MEASURED, limit_ranges(x, sides, feature.range)
        if self.ask_of_limits:
            for bad, cause in questions_on_limits(x, low, self.layout.limits):
                self._refuse(limits & bad, column, cause)
        if self.layout.limits != "range":
            low = high = self.empty
        # Wherever the value is, its distance from the middle is at most half the width.
        ranged = Reading((low + high) / 2, (high - low) / 2, ~limits, low, high, np.isnan(low))
        return Reading(*(np.where(limits, *pair) for pair in zip(ranged, reading, strict=True)))

    def _refuse_huge(self, values: Array, column: str | None) -> None:
        if (huge := np.abs(values) > LARGEST).any():
            remedy = f"if it stands for no value, give --missing={values[huge.argmax()]:g}"
            self._refuse(huge, column, f"is infinite, or too large: {remedy}")

    def _refuse(self, bad: Array, column: str | None, cause: str) -> None:
        if name := self.found.get(column or "") or next(filter(None, self.found.values()), None):
            self.cells.refuse(bad, name, cause)
