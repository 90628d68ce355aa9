"""One feature's numbers, from its columns: in one unit, and with errors as standard deviations."""

import re
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rsvm.arrays import Array
from rsvm.reading import scales, units
from rsvm.reading.cells import Cells
from rsvm.reading.feature import Feature
from rsvm.reading.layout import Layout
from rsvm.reading.markers import split_unit
from rsvm.reading.notation import ABOVE, BELOW, EITHER, FLAGS, MEASURED
from rsvm.reading.numbers import LARGEST, Numbers, Stated, present

LIMIT = "is a limit, not a measurement: give --limits drop to leave out such rows"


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
        stated = self._stated(column, feature)
        x, shape = stated.values, self.empty.shape
        if stated.errors is not None and column not in feature.errors:
            cause = (
                "holds an error too: give the column as its own errors, in --error or a --layout"
            )
            self._refuse(~np.isnan(stated.errors), column, cause)
        low = high = x
        if ends := feature.bounds or feature.interval:
            low, high = self._ends(ends, x, feature)
            x = np.where(
                np.isnan(x) & (bool(feature.bounds) | (column is None)), (low + high) / 2, x
            )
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

    def plain(self, column: str, feature: Feature | None = None) -> Array:
        """A column that holds nothing but numbers. An infinite one counts as empty."""
        values, errors, _, sides = self._stated(column, feature)
        for extra in (None if errors is None else ~np.isnan(errors), sides):
            if extra is not None:
                self._refuse(extra != 0, column, "is not a plain number: correct it")
        values = np.where(np.isinf(values), np.nan, values)
        self._refuse_huge(values, column)
        return values

    def _stated(self, column: str | None, feature: Feature | None = None) -> Stated:
        """In the unit that the column had in training, and then in the feature's if given."""
        if column is None or (name := self.found[column]) is None:
            return Stated(self.empty)
        stated, unit = self.numbers[name], self.cells.units.get(name)
        trained = self.layout.units.get(column)
        steps = [(unit, trained)] * bool(trained)
        if feature is not None and feature.unit and column != feature.value:
            steps.append((trained or split_unit(column)[1], feature.unit))
        for source, target in steps:
            if (factor := units.factor(source, target)) is None:
                cause = f"is in {source!r}, which does not convert to {target!r}: convert the file"
                self.cells.questions.ask(name, cause)
            elif factor != 1:
                errors = stated.errors
                if errors is not None:
                    errors = errors * np.where(
                        stated.percent is not None and stated.percent, 1, factor
                    )
                stated = stated._replace(values=stated.values * factor, errors=errors)
        return stated

    def _ends(self, columns: tuple[str, str], x: Array, feature: Feature) -> tuple[Array, Array]:
        low, high = (self.plain(column, feature) for column in columns)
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
        # An error of `<0.01` is taken at its largest.
        sizes, after_sign, percent, _ = value if column == feature.value else self._stated(column)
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
        sizes, unit = np.abs(sizes), feature.error_unit
        if np.fmax.reduce(sizes) > LARGEST:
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
        cause = f"is in {unit!r} and its value in {feature.unit!r}, so they differ in their units"
        cause = "has an unknown unit" if unit == scales.UNKNOWN else cause
        remedy = f"give the unit and the error_unit, which may be {units.PERCENT!r}"
        self.cells.questions.ask(column, f"{cause}: in a --layout, {remedy} or {units.FRACTION!r}")
        return 1.0

    def _ask_scale(self, feature: Feature) -> None:
        column = (feature.errors or feature.interval or ("",))[0]
        remark = self.cells.remark_on_scale(column)
        cause = "is a margin or a confidence interval, and its level is not stated"
        cause = (
            f"may be more than one standard deviation, as the file says {remark!r}"
            if remark
            else cause
        )
        remedy = "give --confidence 90 or the like, or its scale in a --layout"
        self.cells.questions.ask(column, f"{cause}: {remedy}")

    def _with_limits(
        self, reading: Reading, feature: Feature, column: str | None, sides: Array | None
    ) -> Reading:
        """A limit becomes the interval between it and an end of the range, or else nothing."""
        if sides is None and not (feature.flag or feature.limit):
            return reading
        x, sides = reading.values, np.zeros(len(self.empty), int) if sides is None else sides
        if feature.flag:
            sides = np.where(sides, sides, self._flags(feature.flag))
        if feature.limit:
            limit = self.plain(feature.limit, feature)
            under = ((sides == MEASURED) & (x < limit)) | (np.isnan(x) & ~np.isnan(limit))
            x, sides = np.where(under, limit, x), np.where(under, BELOW, sides)
        least, most = feature.range
        low, high = np.where(sides == ABOVE, x, least), np.where(sides == BELOW, x, most)
        limits, usable = sides != MEASURED, (low < high) & np.isfinite(high - low)
        if self.ask_of_limits and self.layout.limits is None:
            cause = f"{LIMIT}, or --limits range to read <0.7 as anywhere between 0 and 0.7"
            self._refuse(limits & ~np.isnan(x), column, cause)
        if self.ask_of_limits and self.layout.limits != "drop":
            cause = "is a limit without its number: give --limits drop, or declare it --missing"
            self._refuse(limits & np.isnan(x), column, f"{cause} if it was not measured")
            cause = (
                f"{LIMIT}, or --limits range with both ends of the feature's range in a --layout"
            )
            self._refuse(limits & ~usable & ~np.isnan(x), column, cause)
        usable &= self.layout.limits == "range"
        low, high = np.where(usable, low, np.nan), np.where(usable, high, np.nan)
        # Wherever the value is, its distance from the middle is at most half the width.
        ranged = Reading((low + high) / 2, (high - low) / 2, ~limits, low, high, ~usable)
        return Reading(*(np.where(limits, *pair) for pair in zip(ranged, reading, strict=True)))

    def _flags(self, column: str) -> Array:
        if (name := self.found[column]) is None:
            return np.zeros(len(self.empty), int)
        text = pc.fill_null(pc.utf8_lower(present(self.cells.columns[name], self.layout)), "0")
        known = pc.index_in(pc.replace_substring_regex(text, r"\.0+$", ""), pa.array(list(FLAGS)))
        cause = "is no known flag: declare it --missing if it marks a measurement, or write < or >"
        self.cells.refuse(known.is_null(), name, cause)
        sides = np.array([*FLAGS.values(), MEASURED])[np.asarray(pc.fill_null(known, -1))]
        # A bare "yes" takes its side from the column's name.
        upper, lower = (re.search(p, name, re.I) for p in ("up|ul|bdl|detect|lim", "lo(wer)?_?lim"))
        return np.where(sides == EITHER, ABOVE if lower else BELOW if upper else EITHER, sides)

    def _refuse_huge(self, values: Array, column: str | None) -> None:
        if (huge := np.abs(values) > LARGEST).any():
            remedy = f"if it stands for no value, give --missing={values[huge.argmax()]:g}"
            self._refuse(huge, column, f"is infinite, or too large: {remedy}")

    def _refuse(self, bad: Array, column: str | None, cause: str) -> None:
        if name := self.found.get(column or "") or next(filter(None, self.found.values()), None):
            self.cells.refuse(bad, name, cause)
