"""From the columns' claims, and what the user has paired, to features."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from rsvm.phrases import listed
from rsvm.reading import scales
from rsvm.reading.claims import Claim, Claims
from rsvm.reading.contents import Sample
from rsvm.reading.correlations import with_correlations
from rsvm.reading.feature import Feature
from rsvm.reading.markers import Marking, marking_for, markings
from rsvm.reading.meanings import enclose, error_fields, is_plain, meaning, unit_of
from rsvm.reading.options import TableOptions
from rsvm.reading.rules import COVERAGE_NAME, ENDS

OTHERWISE = "leave it out with --ignore, or make it a feature with --exact"
ORPHAN = (
    "looks like an uncertainty, but belongs to no column: "
    f"pair it with --error FEATURE COLUMN or in a --layout, {OTHERWISE}"
)
LONE_FLAG = (
    "looks like a flag of limits, but belongs to no column: "
    f"give it as a feature's flag in a --layout, {OTHERWISE}"
)
LONE_CORRELATION = f"may be a correlation of errors: name its features in a --layout, {OTHERWISE}"
ENCLOSING = (
    "may be an end of an error bar, and not its length: "
    "in a --layout, give the two as errors or as interval"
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
        names, pairs = self.cells.names, (*options.errors.values(), *options.bounds.values())
        exact = {names[name] for name in (*options.exact, *options.ignore)}
        named = {names.get(name) for name in (*options.features, *options.errors)}
        bound = {*exact, *sample.roles, *(names[column] for columns in pairs for column in columns)}
        free = [column for column in self.cells.columns if column not in bound]
        self.considered = named | exact if options.features else set(self.cells.columns)
        self._remark_on_coverage()
        claims = Claims(sample, free)
        orphans = [column for column in claims.orphans if column not in named]
        self.doubts = {c: Doubt(LONE_FLAG if self._is_flag(c) else ORPHAN) for c in orphans}
        # With no margin to apply to, a level is for the columns of --error, or else for bounds.
        margins = any(claim.marking.scale == scales.UNKNOWN for claim in claims.found.values())
        spare_level = bool(options.confidence) and not margins
        self.said = dict(self._given(options, spare_level))
        self.ends_have_level = spare_level and not options.errors
        features, unnamed = self._features(claims, named), set(free) - named
        loose = [f.name for f in features if f.name in unnamed and not f.is_uncertain]
        self.features, unmatched = with_correlations(features, loose + orphans, sample)
        self.doubts |= dict.fromkeys(unmatched, Doubt(LONE_CORRELATION))

    def _features(self, claims: Claims, named: set[str | None]) -> list[Feature]:
        """In the order of the file."""
        by_target: dict[str, list[Claim]] = defaultdict(list)
        for column, claim in claims.found.items():
            # An error bar that is asked for as a feature remains an error bar too.
            if column not in named or (claim.marking.sure and claim.marking.role == "errors"):
                by_target[claim.target].append(claim)
        targets = dict.fromkeys([*self.cells.columns, *by_target, *(name for name, _ in self.said)])
        features = [self._feature(name, by_target.get(name, [])) for name in targets]
        parts = {c for feature in features for c in feature.columns if c != feature.name}
        taken = {*parts, *self.spare, *self.doubts} - named
        kept = (feature for feature in features if feature.name not in taken)
        return sorted(kept, key=lambda feature: claims.place[feature.columns[0]])

    def _is_flag(self, orphan: str) -> bool:
        contents = self.sample[orphan]
        if contents.kind == "errors" or any(way.role == "errors" for way in markings(orphan)):
            return False
        return contents.kind != "numbers" or set(contents.numbers) <= {-1, 0, 1}

    def _remark_on_coverage(self) -> None:
        """Some instruments give their errors' scale as a column, such as `Sigma Value`."""
        for column in self.cells.columns:
            if COVERAGE_NAME.fullmatch(column):
                counts = set(self.sample[column].numbers)
                if counts in ({2}, {3}):
                    self.cells.remarks.append(f"{column}: errors of {counts.pop():g} sigma")

    def _given(
        self, options: TableOptions, levelled: bool
    ) -> Iterator[tuple[tuple[str, str], dict[str, Any]]]:
        """The fields that `--error` and `--bounds` set, by feature and option."""
        names = self.cells.names
        for name, (low, high) in options.bounds.items():
            yield (names.get(name) or name, "bounds"), {"bounds": (names[low], names[high])}
        for name, columns in options.errors.items():
            claims = [self._stated(names[column], names[name]) for column in columns]
            fields = error_fields(claims, self.sample, by_hand=True)
            if levelled and not any(claim.marking.sure for claim in claims):
                fields["scale"] = scales.UNKNOWN
            if "errors" in fields and enclose(claims, self.sample):
                self._doubt(claims, ENCLOSING)
            else:
                yield (names[name], "errors"), fields

    def _stated(self, column: str, target: str) -> Claim:
        """The claim of a column that is known to hold the target's errors."""
        marking = marking_for(column, "" if column == target else target, ("errors", "interval"))
        return Claim(column, target, marking or Marking("", "errors"), loose=target not in column)

    def _feature(self, name: str, claims: list[Claim]) -> Feature:
        by_role: dict[str, list[Claim]] = defaultdict(list)
        for claim in claims:
            by_role[claim.marking.role].append(claim)
        is_column = name in self.cells.columns
        if is_column and name in self.considered and self.sample[name].kind == "with errors":
            by_role["errors"].append(self._stated(name, name))
        fields: dict[str, Any] = {"name": name, "value": name if is_column else None}
        fields["unit"] = unit_of(name if is_column or not claims else claims[0].column, self.cells)
        if (name, "errors") in self.said:
            rest = by_role["errors"] + by_role["interval"] + by_role["systematic"]
            self._leave(rest, f"--error gives those of {name!r}")
            fields |= self.said[name, "errors"]
        else:
            fields |= self._errors(name, by_role)
        barred = bool(fields.get("errors") or fields.get("interval"))
        fields |= self.said.get((name, "bounds")) or self._bounds(name, by_role["bounds"], barred)
        for role in ("flag", "limit"):
            if len(by_role[role]) > 1:
                self._doubt(by_role[role], f"is one of several limits of {name!r}: --ignore some")
            elif by_role[role]:
                fields[role] = by_role[role][0].column
        if replicates := by_role["replicates"]:
            if barred:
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
        # `sys` may be systolic, unless it stands with `err` or beside `stat`.
        paired = any(claim.marking.words == "stat" for claim in by_role["doubtful"])
        extra = [claim for claim in by_role["systematic"] if claim.marking.sure or paired]
        if paired and extra:
            by_role["errors"] += [c for c in by_role["doubtful"] if c.marking.words == "stat"]
        for claim in by_role["errors"] + by_role["interval"]:
            marking, vizier = claim.marking, claim.column[:2] in ("e_", "E_")
            together = marking.side is not None or vizier
            ways[(marking.role, marking.scale, marking.unit) if together else claim].append(claim)
        plain = [way for way in ways.values() if is_plain(way[0], self.sample)]
        chosen = plain if len(plain) == 1 else list(ways.values())
        claims = [claim for way in ways.values() for claim in way]
        if not chosen:
            self._doubt(extra, ORPHAN)
            return {}
        way, sides = chosen[0], [claim.marking.side for claim in chosen[0] if claim.marking.side]
        fields = error_fields(way, self.sample)
        meanings = {meaning(claim, self.sample) for claim in way + extra}
        if len(chosen) > 1 or len(extra) > 1 or len(set(sides)) < len(sides) or len(meanings) > 1:
            columns = listed(claim.column for claim in claims + extra)
            cause = f"makes the uncertainty of {name!r} ambiguous, with the columns {columns}"
            self._doubt(claims + extra, f"{cause}: choose with --error")
        elif len(sides) == 1:
            cause = "is one side of an error bar, and the other is missing: to use it for both, "
            self._doubt(way, cause + "give --error FEATURE COLUMN; or add the other in a --layout")
        elif sides and "errors" in fields and enclose(way, self.sample):
            self._doubt(way, ENCLOSING)
        else:
            others = [claim for claim in claims if claim not in way]
            self._leave(others, f"{way[0].column!r} gives the error of {name!r}")
            return fields | {"systematic": extra[0].column if extra else None}
        return {}

    def _bounds(self, name: str, claims: list[Claim], barred: bool) -> dict[str, Any]:
        ends = sorted(claims, key=lambda claim: claim.marking.side or "")
        if [claim.marking.side for claim in ends] != ["lower", "upper"]:
            if len({claim.marking.side for claim in ends}) > 1:
                cause = f"makes the bounds of {name!r} ambiguous: choose with --bounds"
                self._doubt(claims, cause)
            elif any(ENDS.search(claim.marking.words) for claim in ends):
                cause = "is one bound, and the other is missing: give --bounds FEATURE LOW HIGH"
                self._doubt(claims, f"{cause}, {OTHERWISE}")
            return {}
        columns, first = [claim.column for claim in ends], ends[0].column
        description = self.cells.descriptions.get(first, "")
        described = re.search("(?i)confidence|credible|percentile", description)
        # A confidence interval is no bound.
        if not barred and (described or self.cells.remark_on_scale(first) or self.ends_have_level):
            return {"interval": columns, "scale": scales.UNKNOWN}
        return {"bounds": columns}

    def _doubt(self, claims: list[Claim], cause: str) -> None:
        self.doubts |= {claim.column: Doubt(cause, (claim.target,)) for claim in claims}

    def _leave(self, claims: list[Claim], reason: str) -> None:
        self.spare |= {claim.column: reason for claim in claims if claim.column != claim.target}
