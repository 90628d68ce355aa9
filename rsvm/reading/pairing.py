"""From the columns' claims, and what the user has paired, to features."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from rsvm.phrases import listed
from rsvm.reading import scales, units
from rsvm.reading.claims import ENDS, Claim, Claims
from rsvm.reading.contents import Sample
from rsvm.reading.correlations import with_correlations
from rsvm.reading.feature import Feature
from rsvm.reading.markers import Marking, markings, split_unit
from rsvm.reading.options import TableOptions

OTHERWISE = "leave it out with --ignore, or make it a feature with --exact"
ORPHAN = (
    "looks like an uncertainty, but belongs to no column: "
    f"pair it with --error FEATURE COLUMN or in a --layout, {OTHERWISE}"
)


class Doubt(NamedTuple):
    """An open question on a column, and the features that its answer may change."""

    cause: str
    features: tuple[str, ...] = ()


class Pairing:
    """Every column as one of the `features` or a part of one, as `spare`, or among the `doubts`."""

    def __init__(self, sample: Sample, options: TableOptions) -> None:
        self.sample, self.cells = sample, sample.cells
        self.spare: dict[str, str] = {}  # with the reason
        self.doubts: dict[str, Doubt] = {}
        names = self.cells.names
        exact = {names[name] for name in (*options.exact, *options.ignore)}
        named = {names.get(name) for name in (*options.features, *options.errors)}
        mapped = {
            names[c] for cs in (*options.errors.values(), *options.bounds.values()) for c in cs
        }
        bound = {*exact, *mapped, *sample.roles}
        free = [column for column in self.cells.columns if column not in bound]
        self.considered = named | exact if options.features else set(self.cells.columns)
        claims = Claims(sample, free)
        self.doubts = {column: Doubt(ORPHAN) for column in claims.orphans if column not in named}
        by_target: dict[str, list[Claim]] = defaultdict(list)
        for column, claim in claims.found.items():
            # An error bar that is asked for as a feature remains an error bar too.
            if column not in named or (claim.marking.sure and claim.marking.role == "errors"):
                by_target[claim.target].append(claim)
        self.said = dict(self._given(options))
        targets = dict.fromkeys([*self.cells.columns, *by_target, *(name for name, _ in self.said)])
        features = [self._feature(name, by_target.get(name, [])) for name in targets]
        parts = {c for feature in features for c in feature.columns if c != feature.name}
        taken = {*parts, *self.spare, *self.doubts} - named
        features = [feature for feature in features if feature.name not in taken]
        self.features = sorted(features, key=lambda feature: claims.place[feature.columns[0]])
        unnamed = set(free) - named
        loose = [f.name for f in features if f.name in unnamed and not f.is_uncertain]
        loose += [column for column in claims.orphans if column in unnamed]
        self.features, unmatched = with_correlations(self.features, loose, sample)
        cause = f"may be a correlation of errors: name its two features in a --layout, {OTHERWISE}"
        self.doubts |= dict.fromkeys(unmatched, Doubt(cause))

    def _given(self, options: TableOptions) -> Any:
        """The fields that `--error` and `--bounds` set, by feature and option."""
        names = self.cells.names
        for name, (low, high) in options.bounds.items():
            yield (names.get(name) or name, "bounds"), {"bounds": (names[low], names[high])}
        for name, columns in options.errors.items():
            claims = [self._stated(names[column], names[name]) for column in columns]
            fields = self._error_fields(claims)
            unit = fields["error_unit"]
            if unit not in units.RELATIVE and units.factor(unit, fields["unit"]) is None:
                # Pairing two columns says that units which do not convert are the same.
                fields["error_unit"] = unit if unit == scales.UNKNOWN else None
            yield (names[name], "errors"), fields

    def _stated(self, column: str, target: str) -> Claim:
        """The claim of a column that is known to hold the target's errors."""
        text = column.replace(target, "x") if column != target else column
        ways = [way for way in markings(text) if way.role in ("errors", "interval")]
        # The 2 in `CO2_sd` counts no sigmas.
        digit = re.search(r"[^\W\d_]\d+[ _.-]+s", text, re.IGNORECASE)
        ways = [way for way in ways if not (digit and "sigma" in (way.scale or ""))]
        return Claim(column, target, ways[-1] if ways else Marking("", "errors"))

    def _feature(self, name: str, claims: list[Claim]) -> Feature:
        by_role: dict[str, list[Claim]] = defaultdict(list)
        for claim in claims:
            by_role[claim.marking.role].append(claim)
        is_column = name in self.cells.columns
        if is_column and name in self.considered and self.sample[name].kind == "with errors":
            by_role["errors"].append(self._stated(name, name))
        fields: dict[str, Any] = {"name": name, "value": name if is_column else None}
        fields["unit"] = self._unit(name if is_column or not claims else claims[0].column)
        if (name, "errors") in self.said:
            rest = by_role["errors"] + by_role["interval"] + by_role["systematic"]
            self._leave(rest, f"--error gives those of {name!r}")
            fields |= self.said[name, "errors"]
        else:
            fields |= self._errors(name, by_role)
        fields |= self.said.get((name, "bounds")) or self._bounds(name, by_role["bounds"])
        for role in ("flag", "limit"):
            if len(by_role[role]) > 1:
                self._doubt(by_role[role], f"is one of several limits of {name!r}: --ignore some")
            elif by_role[role]:
                fields[role] = by_role[role][0].column
        if len(replicates := by_role["replicates"]) > 1:
            if fields.get("errors") or fields.get("interval"):
                self._leave(replicates, f"{name!r} and its error sum them up")
            else:
                fields |= {"value": None, "replicates": [claim.column for claim in replicates]}
        feature = Feature(**fields)
        if not feature.is_uncertain:
            cause = "may be the uncertainty of another column: pair it with --error FEATURE COLUMN"
            self._doubt(by_role["doubtful"], f"{cause} or in a --layout, {OTHERWISE}")
        return feature

    def _errors(self, name: str, by_role: dict[str, list[Claim]]) -> dict[str, Any]:
        """The one statement of the feature's error, or the plainest of several."""
        ways: dict[Any, list[Claim]] = defaultdict(list)
        for claim in by_role["errors"] + by_role["interval"]:
            marking, vizier = claim.marking, claim.column[:2] in ("e_", "E_")
            together = marking.side is not None or vizier
            ways[(marking.role, marking.scale, marking.unit) if together else claim].append(claim)
        plain = [way for way in ways.values() if self._is_plain(way[0])]
        chosen, extra = plain if len(plain) == 1 else list(ways.values()), by_role["systematic"]
        claims = [claim for way in ways.values() for claim in way]
        if not chosen:
            self._doubt(extra, ORPHAN)
            return {}
        way, sides = chosen[0], [claim.marking.side for claim in chosen[0] if claim.marking.side]
        fields = self._error_fields(way)
        meanings = {self._meaning(claim) for claim in way + extra}
        if len(chosen) > 1 or len(extra) > 1 or len(set(sides)) < len(sides) or len(meanings) > 1:
            columns = listed(claim.column for claim in claims + extra)
            cause = f"makes the uncertainty of {name!r} ambiguous, with the columns {columns}"
            self._doubt(claims + extra, f"{cause}: choose with --error")
        elif len(sides) == 1:
            cause = "is one side of an error bar, and the other is missing: to use it for both, "
            self._doubt(way, cause + "give --error FEATURE COLUMN; or add the other in a --layout")
        elif sides and "errors" in fields and self._enclose(way):
            cause = "may be an end of an error bar, and not its length: in a --layout, give the two"
            self._doubt(way, f"{cause} as errors or as interval")
        else:
            others = [claim for claim in claims if claim not in way]
            self._leave(others, f"{way[0].column!r} gives the error of {name!r}")
            return fields | {"systematic": extra[0].column if extra else None}
        return {}

    def _is_plain(self, claim: Claim) -> bool:
        scale, unit = self._meaning(claim)
        return claim.marking.role == "errors" and "sigma" in scale and unit is None

    def _enclose(self, sides: list[Claim]) -> bool:
        """Whether the two columns lie on either side of the value in every row, as ends do."""
        value, *ends = (
            self.sample[c].values for c in (sides[0].target, *(s.column for s in sides))
        )
        rows = np.isfinite(value + sum(ends))
        between = (np.minimum(*ends) <= value) & (value <= np.maximum(*ends))
        signed = (np.minimum(*ends)[rows] <= 0).all() and (np.maximum(*ends)[rows] >= 0).all()
        return bool(rows.sum() >= 5 and between[rows].all() and not signed)

    def _error_fields(self, claims: list[Claim]) -> dict[str, Any]:
        first = claims[0]
        scale, unit = self._meaning(first)
        fields = {"scale": scale, "error_unit": unit, "unit": self._unit(first.target, first.loose)}
        if len(claims) == 2 and first.marking.role == "interval":
            ends = sorted(claims, key=lambda claim: claim.marking.side or "")
            return fields | {"interval": [claim.column for claim in ends]}
        return fields | {"errors": [claim.column for claim in claims]}

    def _meaning(self, claim: Claim) -> tuple[str, str | None]:
        """The error's scale, and its unit if that is not the value's."""
        scale = claim.marking.scale
        if scale in (None, scales.UNKNOWN):
            described = scales.mentioned_scales(self.cells.descriptions.get(claim.column, ""))
            remarked = self.cells.remark_on_scale(claim.column) or len(described) > 1
            usual = scales.UNKNOWN if remarked else scale or scales.ONE_SIGMA
            scale = described.pop() if len(described) == 1 else usual
        return str(scale), self._error_unit(claim)

    def _error_unit(self, claim: Claim) -> str | None:
        column, target, marking, loose = claim
        own, unit = self._unit(column, loose), self._unit(target, loose)
        own = None if target in (column, own) else own  # as in `err(x)`
        relative = re.search("rel|frac|rs[de]|cv|variation", marking.words)
        if marking.unit == units.PERCENT or units.is_percent(own):
            if relative or not units.is_percent(f"{target} {unit}"):
                return units.PERCENT
            return None if own == unit or column == target else scales.UNKNOWN
        if marking.unit == "relative":  # a percentage, if it is too large for a fraction
            sizes = np.abs(self.sample[column].numbers)
            return units.FRACTION if not len(sizes) or np.median(sizes) < 0.3 else scales.UNKNOWN
        # Gaia's CSV files give positions in degrees and their errors in mas, and do not say so.
        gaia = column in ("ra_error", "dec_error") and "source_id" in self.cells.columns
        if gaia and own is None:
            return scales.UNKNOWN
        return marking.unit or (None if own == unit else own)

    def _unit(self, column: str, unbracketed: bool = False) -> str | None:
        return self.cells.units.get(column) or split_unit(column, unbracketed)[1]

    def _bounds(self, name: str, claims: list[Claim]) -> dict[str, Any]:
        ends = sorted(claims, key=lambda claim: claim.marking.side or "")
        if [claim.marking.side for claim in ends] != ["lower", "upper"]:
            if len({claim.marking.side for claim in ends}) > 1:
                cause = f"makes the bounds of {name!r} ambiguous: choose with --bounds"
                self._doubt(claims, cause)
            elif any(ENDS.search(claim.marking.words) for claim in ends):
                cause = "is one bound, and the other is missing: give --bounds FEATURE LOW HIGH"
                self._doubt(claims, f"{cause}, {OTHERWISE}")
            return {}
        if remark := self.cells.remark_on_scale(ends[0].column):
            cause = f"may be no hard bound, as the file says {remark!r}: give --bounds, or its"
            self._doubt(claims, f"{cause} interval and scale in a --layout")
            if name in self.cells.columns:
                return {}
        return {"bounds": [claim.column for claim in ends]}

    def _doubt(self, claims: list[Claim], cause: str) -> None:
        self.doubts |= {claim.column: Doubt(cause, (claim.target,)) for claim in claims}

    def _leave(self, claims: list[Claim], reason: str) -> None:
        self.spare |= {claim.column: reason for claim in claims if claim.column != claim.target}
