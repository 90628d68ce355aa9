"""Which columns become the features, and why the others do not."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from rsvm.arrays import Array
from rsvm.phrases import listed
from rsvm.reading import ids, limits, scales
from rsvm.reading.contents import Sample
from rsvm.reading.feature import Feature
from rsvm.reading.markers import WORD, markings, plain_key
from rsvm.reading.names import Names
from rsvm.reading.options import TableOptions
from rsvm.reading.pairing import ENCLOSING, Doubt, Pairing

NO_UNCERTAINTY = "no uncertainty is stated (--exact adds such columns)"
# Where and when a row was measured, and not what was found.
CIRCUMSTANCE = re.compile(
    r"_?((ra|de|dec)(j?\d+|_?(icrs|deg))?|g?l(at|on)(itude|g|gitude)?|m?jd|time|date|year|epoch)",
    re.IGNORECASE,
)
NAMELESS = re.compile(r".{0,2}|feat(ure)?|var(iable)?|col(umn)?|dim|attr(ibute)?|comp(onent)?")


@dataclass
class Choice:
    """The `features`; why each other column is `left_out`; and the questions on the `undecided`."""

    features: list[Feature]
    left_out: dict[str, str] = field(default_factory=dict)
    undecided: dict[str, str] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        """One for each reason to leave columns out."""
        by_reason = defaultdict(list)
        for name, reason in self.left_out.items():
            by_reason[reason].append(name)
        return [f"left out {listed(names, 30)}: {why}" for why, names in by_reason.items()]


def refuse_too_many(columns: list[str], options: TableOptions) -> None:
    """By the header alone, so that no row need be read first."""
    remedy, most = "choose some with --features", limits.MAX_FEATURES
    if options.features or options.layout:
        chosen = options.features or (options.layout.features if options.layout else ())
        limits.within(len(chosen), most, "features", remedy)
    elif len(columns) - len(options.ignore) > most:
        others = {options.label, options.id, options.replicates, options.split_by, *options.ignore}
        plain, stems = 0, set()
        for column in (column for column in columns if column not in others):
            ways = [way for way in markings(column) if way.role not in ("doubtful", "flag")]
            stems |= {min((plain_key(way.stem) for way in ways), key=len)} if ways else set()
            plain += not ways
            if plain > 2 * most or len(stems) > 2 * most:
                limits.within(max(len(stems), plain - len(stems)), most, "or more features", remedy)
        limits.within(max(len(stems), plain - len(stems)), most, "features", remedy)


def choose(sample: Sample, options: TableOptions, subjects: Array | None) -> Choice:
    """The features that the layout or the options name, or else those that the rules find."""
    cells, names = sample.cells, sample.cells.names
    for name in (*options.features, *options.exact, *options.errors, *options.bounds):
        if names.get(name) in sample.roles:
            raise ValueError(f"{name!r} is the label, the id or a grouping, so it is no feature")
    pairing = Pairing(sample, options)
    ignored = {names[name] for name in options.ignore}
    barred = {*ignored, *sample.roles}
    found = [feature for feature in pairing.features if barred.isdisjoint(feature.value_columns)]
    exact = [names[name] for name in options.exact]
    given = {*exact, *(name for name, _ in pairing.said)}
    doubts, reasons, rest = pairing.doubts, {}, "not among --features"
    if options.layout:
        stated = {f.name: located(f, names) for f in options.layout.features}
        stated |= {f.name: f for f in found if f.name in given - {*stated}}
        for (name, option), fields in pairing.said.items():
            replaced = {"errors": (), "interval": None} if option == "errors" else {}
            said = {key: field for key, field in fields.items() if field or key != "unit"}
            stated[name] = Feature.model_validate(dict(stated[name]) | replaced | said)
        # A feature that was taken out takes its correlations along. A misspelt one must not.
        for other in {k for f in stated.values() for k in f.correlations | f.covariances} - {
            *stated
        }:
            names[other]
        found = [f for f in stated.values() if ignored.isdisjoint(f.value_columns)]
        mapped = {names[column] for columns in options.errors.values() for column in columns}
        reasons, rest = dict(options.layout.left_out), "not in the layout"
        remedy = "in the layout, use it in a feature or move it to left_out"
        asked = (column for column in options.layout.undecided if column not in reasons)
        doubts = {k: v for k, v in doubts.items() if v.cause == ENCLOSING and k in mapped}
        doubts |= {c: Doubt(f"{options.layout.undecided[c]}: {remedy}") for c in asked}
    if options.features:
        chosen = _named(sample, found, (*options.features, *exact))
    elif options.layout:
        chosen = found
    else:
        reasons, more = _reasons(sample, found, doubts, given, subjects)
        chosen, doubts = [f for f in found if f.name not in reasons], doubts | more
        rest = "belongs to a column that is no feature"
    limits.within(len(chosen), limits.MAX_FEATURES, "features", "choose some with --features")
    chosen = _completed(chosen, options)
    used = {column for feature in chosen for column in feature.columns}
    if clash := used & {*sample.roles, *ignored}:
        raise ValueError(f"{clash.pop()!r} is part of a feature, but also ignored or given a role")
    if options.features:
        doubts = {k: v for k, v in doubts.items() if _concerns(k, v, chosen, list(cells.columns))}
    unsettled = {k: v for k, v in doubts.items() if k in cells.columns and k not in ignored}
    undecided = {k: v.cause for k, v in unsettled.items() if v.features or k not in used}
    reasons = pairing.spare | reasons | dict.fromkeys(ignored, "ignored")
    others = (c for c in cells.columns if c not in used and c not in {*undecided, *sample.roles})
    return Choice(chosen, {c: reasons.get(c, rest) for c in others} | cells.unreadable, undecided)


def located(feature: Feature, names: Names) -> Feature:
    """A layout's feature, with its columns as the table spells them."""
    if feature.value is None and not feature.replicates:
        value = names.get(feature.name) if feature.value_columns else feature.name
        feature = feature.model_copy(update={"value": value})
    return feature.renamed(names.__getitem__)


def _completed(features: list[Feature], options: TableOptions) -> list[Feature]:
    """With the level that was given, and only the correlations among these features."""
    names, unknown = (
        {f.name for f in features},
        {f.name for f in features if f.scale == scales.UNKNOWN},
    )
    if options.confidence and not unknown:
        raise ValueError("--confidence has no effect, as no feature's errors lack a scale")
    level = {"scale": options.confidence} if options.confidence else {}
    return [f.among(names).model_copy(update=level if f.name in unknown else {}) for f in features]


def _named(sample: Sample, found: list[Feature], wanted: tuple[str, ...]) -> list[Feature]:
    """A column of errors or bounds, if it is asked for, is an exact feature of its own."""
    features = {name: Feature(name=name, value=name) for name in sample.cells.columns}
    features |= {feature.name: feature for feature in found}
    names, arrays = Names(features), sample.cells.arrays
    chosen = [names[element] for name in wanted for element in arrays.get(name, [name])]
    name, count = Counter(chosen).most_common(1)[0]
    if count > 1:
        raise ValueError(f"--features names {name!r} more than once")
    return [features[name] for name in chosen]


def _concerns(column: str, doubt: Doubt, chosen: list[Feature], columns: list[str]) -> bool:
    """Whether the column may hold an uncertainty of one of the features that were named."""
    if doubt.features:
        return any(feature.name in doubt.features for feature in chosen)
    ways, place = markings(column), columns.index(column) if column in columns else 0
    stem = min((plain_key(way.stem) for way in ways), key=len, default="")
    if any(way.joins_two for way in ways):
        return not stem or sum(plain_key(f.name) in stem for f in chosen if f.has_errors) > 1
    # A feature that has its error bar needs no other, but may still have limits.
    flag = not ways or any(way.role == "flag" for way in ways)
    beside = {*columns[max(place - 1, 0) : place + 1 + flag]}
    for feature in (feature for feature in chosen if flag or not feature.is_uncertain):
        name = plain_key(feature.name)
        if beside & {*feature.columns} or (ways and stem in name) or stem.startswith(name):
            return True
    return False


def _reasons(
    sample: Sample,
    found: list[Feature],
    doubts: dict[str, Doubt],
    given: set[str],
    subjects: Array | None,
) -> tuple[dict[str, str], dict[str, Doubt]]:
    """Why some are no features, and the doubts that would make it wrong to go on."""

    def blank(columns: tuple[str, ...]) -> bool:
        return all(sample[column].kind == "empty" for column in columns)

    stated = {f.name for f in found if not blank(f.uncertainty_columns)}
    kept = {*stated, *given, *(name for doubt in doubts.values() for name in doubt.features)}

    def reason(feature: Feature) -> str | None:
        if blank((*feature.value_columns, *(feature.bounds or ()))):
            return "empty"
        if feature.name in kept:
            return None
        if feature.is_uncertain and (stated or feature.value is None):
            return "the columns of its uncertainty are empty"
        if feature.name in sample.cells.index:
            return "the index, which names the rows"
        if not sample[feature.name].is_value:
            return "text, not numbers"
        bookkeeping = ids.bookkeeping(sample, feature.name, subjects)
        return bookkeeping or (NO_UNCERTAINTY if stated and subjects is None else None)

    reasons = {feature.name: why for feature in found if (why := reason(feature))}
    more: dict[str, Doubt] = {}
    either = "make it a feature with --exact, or leave it out with --ignore"
    dropped = [
        name
        for name, why in reasons.items()
        if why == NO_UNCERTAINTY
        and len(set(sample[name].numbers)) > 2
        and not CIRCUMSTANCE.fullmatch(name)
    ]
    if len(dropped) > len(kept) + len(doubts):
        cause = f"states no uncertainty, as most of the measurements do not: {either}"
        more |= dict.fromkeys(dropped, Doubt(f"{cause}, or name all the --features"))
    for name, why in reasons.items():
        if sample.cells.columns.get(name) is not None and sample[name].kind == "several":
            cause = "holds several numbers in a cell, whose meaning is unknown: give each a column"
            more[name] = Doubt(f"{cause}, or leave it out with --ignore")
        elif why == ids.BY_NAME and not stated and (sample[name].numbers % 1).any():
            more[name] = Doubt(f"is named like an id, but holds fractions: {either}")
    if (
        len(ranks := [name for name, why in reasons.items() if why == ids.SHUFFLED]) > 1
        and not stated
    ):
        more |= dict.fromkeys(ranks, Doubt(f"may number the rows, or rank them: {either}"))
    plain = [f.name for f in found if f.name not in reasons and f.name not in kept]
    cause = f"may be a replicate, as it agrees with its like: list them in a --layout, {either}"
    more |= dict.fromkeys(_numbered_alike(sample, plain), Doubt(cause))
    return reasons | dict.fromkeys(more, ""), more


def _numbered_alike(sample: Sample, columns: list[str]) -> list[str]:
    """Columns such as `urea_1` and `urea_2`, if they differ far less than the rows do."""
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for column in columns:
        *stem, last = WORD.findall(column) or [""]
        if not NAMELESS.fullmatch("".join(stem).lower()):
            families["".join(stem)][last.lower().removeprefix("0") or "0"] = column
    found: list[str] = []
    for family in families.values():
        runs = ("123456789", "0123456789", "abcdefghi")
        numbered = len(family) > 1 and any(run.startswith("".join(sorted(family))) for run in runs)
        if numbered and len(sample.cells) >= 10 and sample.agree(family.values(), 0.15):
            found += family.values()
    return found
