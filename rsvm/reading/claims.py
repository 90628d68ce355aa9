"""Which column an error bar, a bound or a flag belongs to, going by the names."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import NamedTuple

from rsvm.reading import scales
from rsvm.reading.contents import Sample
from rsvm.reading.markers import Marking, is_bare, looks_uncertain, markings
from rsvm.reading.notation import ABOVE, BELOW, FLAGS
from rsvm.reading.rules import COMPANIONS, ENDS, PERHAPS_REPLICATES
from rsvm.reading.words import key, plain_key, split_unit, unnumbered


class Claim(NamedTuple):
    """`column` plays its marking's role for `target`, which is a column or else a new name."""

    column: str
    target: str
    marking: Marking
    loose: bool = False  # the two names differ in more than the marker, perhaps in their unit


class Claims:
    """The claims of the `free` columns. `orphans` look like uncertainties, but belong to none."""

    def __init__(self, sample: Sample, free: Collection[str]) -> None:
        self.sample, self.columns = sample, list(sample.cells.columns)
        self.place = {column: j for j, column in enumerate(self.columns)}
        # A table may have thousands of names, so they are indexed: by their key, by their plain
        # key, and by that without the unit.
        self.exact, self.whole, self.loose = defaultdict(list), defaultdict(list), defaultdict(list)
        for column in self.columns:
            self.whole[plain_key(column)].append(column)
            self.exact[key(column).casefold()].append(column)
            self.loose[plain_key(split_unit(column, unbracketed=True)[0])].append(column)
        self.in_order = sorted(self.whole)
        self.bare = Counter(key(unnumbered(column)) for column in self.columns)
        found = {column: claim for column in free if (claim := self.by_name(column))}
        # Whatever its name, a column that has an error bar is a value.
        values = {c.target for c in found.values() if c.marking.role in ("errors", "interval")}
        parts = {column for column in values if column in found and found[column].marking.sure}
        self.found = {k: c for k, c in found.items() if c.target not in parts}
        self.found = {k: c for k, c in self.found.items() if k in parts or k not in values}
        rest = [column for column in free if column not in self.found and column not in values]
        self._pair_by_place(set(rest))
        self.found |= self._without_value([c for c in rest if c not in self.found])
        self._keep_true_replicates()
        taken = {*self.found, *(claim.target for claim in self.found.values())}
        self.orphans = [column for column in rest if column not in taken and self._is_odd(column)]

    def by_name(self, column: str) -> Claim | None:
        """The claim on the column whose name is this one's, less its markers."""
        for marking in self._fitting(column, column):
            same = self.exact.get(key(marking.stem).casefold(), []) if marking.stem else []
            if target := self._best(same, column, marking):
                return Claim(column, target, marking)
        for bare in dict.fromkeys(split_unit(column, both)[0] for both in (False, True)):
            for marking in self._fitting(column, bare):
                alike = self.loose.get(plain_key(marking.stem) or "-", [])
                if target := self._best(alike, column, marking):
                    return Claim(column, target, marking, loose=True)
        for pattern, replacement, scale in COMPANIONS:
            for match in re.finditer(pattern, column):
                marking = Marking(
                    column[: match.start()] + replacement + column[match.end() :], "errors"
                )
                target = self._best(
                    self.exact.get(key(marking.stem).casefold(), []), column, marking
                )
                if target and self._could_be_errors(column):
                    return Claim(column, target, marking._replace(scale=scale))
        return None

    def _fitting(self, column: str, name: str) -> Iterator[Marking]:
        """The ways to read the name that the column's cells allow."""
        if "significance" in self.sample.cells.descriptions.get(column, "").lower():
            return  # what `sig` stands for
        for marking in markings(name):
            kind, role, words = self.sample[column].kind, marking.role, marking.words
            if role == "flag" or (role == "bounds" and "lim" in words) or words == "d":
                if self._flags_limits(column, marking):
                    yield marking._replace(role="flag")
                    continue
                role = "limit" if words in ("ul", "uplim", "upperlim") else role
            if role == "bounds" and not marking.stem:  # `lower` beside `estimate`
                role = "interval" if ENDS.search(words) else ""
                marking = marking._replace(scale=scales.UNKNOWN)
            if role in ("errors", "doubtful") and not marking.sure and words in self.exact:
                continue  # the colour u-g
            if role == "doubtful" and not self._could_be_errors(column):
                continue
            if role in ("", "flag", "correlations", "covariances") or kind == "with errors":
                continue
            if marking.sure or kind in ("numbers", "errors", "empty"):
                yield marking._replace(role=role)

    def _flags_limits(self, column: str, marking: Marking) -> bool:
        contents, words = self.sample[column], marking.words
        if re.search(r"\b(d|det\w*)\b", words):
            return contents.is_indicator and (words != "d" or column[1:2] == "_")
        flags = {text.lower() for text in self.sample.cells.text(column).unique().to_pylist()}
        if any(FLAGS.get(flag) in (BELOW, ABOVE) and flag != "-1" for flag in flags):
            return True
        binary = contents.kind == "numbers" and set(contents.numbers) <= {-1, 0, 1}
        kinds = ("booleans", "empty", "signs", "text" * marking.sure)
        strong = marking.sure or re.search(r"lim|\b(u?l|cens?)\b", words)
        return bool(strong and (binary or contents.kind in kinds)) or contents.kind == "signs"

    def _could_be_errors(self, column: str) -> bool:
        contents = self.sample[column]
        positive = contents.kind == "numbers" and (contents.numbers >= 0).all()
        return bool(positive and not contents.is_indicator)

    def _best(self, found: list[str], column: str, marking: Marking) -> str | None:
        """The one column that is meant, if only one can be."""
        found = [c for c in found if c != column and self.sample[c].kind not in ("text", "signs")]
        likeness = {
            other: (
                key(other) == key(marking.stem),
                split_unit(other)[1] == split_unit(column)[1],
                other in column,
                "mean" in other.lower(),
            )
            for other in found
        }
        best = [other for other in found if likeness[other] == max(likeness.values())]
        return best[0] if len(best) == 1 else None

    def _pair_by_place(self, free: set[str]) -> None:
        left = None  # the last column of values, unless one of text has come since
        for column in self.columns:
            if column in free and (claim := self._by_place(column, left)):
                self.found[column] = claim
            if self._is_plain(column):
                left = column
            elif left is not None and self.sample[column].kind == "text":
                left = None

    def _by_place(self, column: str, left: str | None) -> Claim | None:
        """`2s` belongs to the column on its left, and so does `temp_err` beside `temperature`."""
        place, kind = self.place[column], self.sample[column].kind
        name = split_unit(unnumbered(column), unbracketed=True)[0]
        marked = any(way.sure or not way.stem for way in markings(name))
        if not (marked or kind in ("signs", "errors") or self._follows_sign(place)):
            return None
        if kind == "signs":  # a flag may stand on either side
            beside = list(filter(self._is_plain, self.columns[max(place - 1, 0) : place + 2]))
            flag = Marking("", "flag")
            lone = len(beside) == 1 and not self._follows_sign(place + 1)
            return Claim(column, beside[0], flag) if lone else None
        if left is None:
            return None
        for marking in self._fitting(column, name):
            stem = plain_key(marking.stem)
            bar = marking.role in ("errors", "interval") and marking.scale not in scales.POWERS
            if bar and not stem and not plain_key(left):
                return Claim(column, left, marking, loose=True)  # `sd` beside `mean`
            if marking.sure and plain_key(left).startswith(stem):
                clear = marking.scale not in (None, *scales.POWERS) or "±" in marking.words
                repeated = self.bare[key(unnumbered(column))] > 1
                if (not stem and (clear or repeated)) or self._is_only(left, stem):
                    return Claim(column, left, marking, loose=True)
        if kind == "errors" or self._follows_sign(place):
            return Claim(column, left, Marking("", "errors", sure=True))
        return None

    def _follows_sign(self, place: int) -> bool:
        """As in a table from a paper, whose ± has a column to itself."""
        before = self.columns[max(place - 1, 0)]
        first = self.sample.cells.columns[before][0].as_py()
        return isinstance(first, str) and first.strip() in ("±", "+/-")

    def _is_plain(self, column: str) -> bool:
        """Whether it holds values, and is no part of another column."""
        if column in self.found or column in self.sample.roles or is_bare(unnumbered(column)):
            return False
        return self.sample[column].is_value and not looks_uncertain(column)

    def _is_only(self, left: str, stem: str) -> bool:
        """Whether no other column of values has a name that begins so."""
        first, last = (bisect_left(self.in_order, end) for end in (stem, stem + "\U0010ffff"))
        rivals = (column for j in range(first, last) for column in self.whole[self.in_order[j]])
        return not any(rival != left and self._is_plain(rival) for rival in rivals)

    def _without_value(self, columns: list[str]) -> dict[str, Claim]:
        """Both ends of an interval, or several replicates, make a feature of their own."""
        groups: dict[tuple[str, str], dict[str, Marking]] = defaultdict(dict)
        for column in columns:
            ways = list(self._fitting(column, column))
            uncertain = looks_uncertain(column) or any(way.role == "interval" for way in ways)
            for marking in ways:
                named = marking.stem or (marking.role == "replicates" and len(marking.words) > 4)
                if marking.role == "interval" or not uncertain:
                    groups[marking.role * bool(named), key(marking.stem).casefold()][column] = (
                        marking
                    )
        found: dict[str, Claim] = {}
        for (role, _), group in sorted(groups.items(), key=lambda item: len(item[0][1])):
            sides = {marking.side for marking in group.values()}
            whole = len(group) > 1 if role == "replicates" else sides == {"lower", "upper"}
            if whole and role in ("interval", "bounds", "replicates") and not found.keys() & group:
                first = next(iter(group.values()))
                name = first.stem or first.words.split()[0]
                # The value may be there, under a name that no rule matches.
                if role != "interval" or not self._named_within(name) - group.keys():
                    found |= {column: Claim(column, name, each) for column, each in group.items()}
        return found

    def _named_within(self, name: str) -> set[str]:
        """The columns whose names, of two letters or more, are part of this one."""
        plain = plain_key(name)
        parts = (plain[i:j] for i, j in combinations(range(len(plain) + 1), 2) if j - i > 1)
        return {column for part in parts for column in self.whole.get(part, ())}

    def _keep_true_replicates(self) -> None:
        families = defaultdict(list)
        for column, claim in self.found.items():
            if claim.marking.role == "replicates":
                families[claim.target].append(column)
        for family in families.values():
            filled = [column for column in family if self.sample[column].kind != "empty"]
            unsure = PERHAPS_REPLICATES.search(self.found[family[0]].marking.words)
            if len(filled) < 2 or (unsure and not self.sample.agree(filled, 0.7)):
                for column in family:
                    del self.found[column]

    def _is_odd(self, column: str) -> bool:
        """Whether it looks like an uncertainty or a limit's flag."""
        contents, ways = self.sample[column], list(self._fitting(column, split_unit(column)[0]))
        if contents.kind == "signs":
            return not self._follows_sign(self.place[column] + 1)
        flags = any(way.role == "flag" and (way.sure or "upper" in way.words) for way in ways)
        if flags and contents.kind != "empty":
            return bool(contents.texts or contents.numbers.any())
        marked = any(way.sure or way.role == "interval" for way in ways)
        marked |= any(way.sure and way.role in ("covariances", "flag") for way in markings(column))
        marked |= "stat.error" in self.sample.cells.descriptions.get(column, "")  # a VOTable's UCD
        numbers = contents.kind == "numbers" and not contents.is_indicator
        return contents.kind == "errors" or (marked and numbers)
