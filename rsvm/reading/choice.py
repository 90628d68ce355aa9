"""Which columns become the features, and why the others do not."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from rsvm.arrays import Array
from rsvm.phrases import listed
from rsvm.reading import limits, scales
from rsvm.reading.contents import Sample
from rsvm.reading.feature import Feature
from rsvm.reading.markers import markings
from rsvm.reading.names import Names
from rsvm.reading.options import StatedLayout, TableOptions
from rsvm.reading.pairing import Doubt, Pairing
from rsvm.reading.reasons import reasons_against
from rsvm.reading.words import plain_key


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
        plain, pairs, stems = 0, 0, set()
        for column in (column for column in columns if column not in others):
            ways = [way for way in markings(column) if way.role != "doubtful"]
            if any(way.joins_two for way in ways):
                pairs += 1
            elif ways:
                stems.add(min((plain_key(way.stem) for way in ways), key=len))
            else:
                plain += 1
            if plain > 2 * most or len(stems) > 2 * most:
                limits.within(max(len(stems), plain - len(stems)), most, "or more features", remedy)
        count = max(len(stems), plain - len(stems))
        # Columns that seem to be correlations are features too, if there are too few to pair.
        limits.within(count + max(0, pairs - count * (count - 1)), most, "features", remedy)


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
        stated = _stated(options.layout, pairing, [f for f in found if f.name in given], names)
        found = [feature for feature in stated if ignored.isdisjoint(feature.value_columns)]
        reasons, rest = dict(options.layout.left_out), "not in the layout"
        mapped = {names[column] for columns in options.errors.values() for column in columns}
        doubts = {column: doubt for column, doubt in doubts.items() if column in mapped}
        for column, cause in options.layout.undecided.items():
            if column not in reasons:
                remedy = "in the layout, use it in a feature or move it to left_out"
                doubts[column] = Doubt(f"{cause}: {remedy}")
    if options.features:
        chosen = _named(sample, found, (*options.features, *exact))
    elif options.layout:
        chosen = found
    else:
        reasons, more = reasons_against(sample, found, doubts, given, subjects)
        chosen, doubts = [f for f in found if f.name not in reasons], doubts | more
        rest = "no feature needs it"
    limits.within(len(chosen), limits.MAX_FEATURES, "features", "choose some with --features")
    chosen = _completed(chosen, options)
    used = {column for feature in chosen for column in feature.columns}
    if clash := used & {*sample.roles, *ignored}:
        raise ValueError(f"{clash.pop()!r} is part of a feature, but also ignored or given a role")
    if options.features:
        doubts = _concerning(doubts, chosen, list(cells.columns))
    undecided = {
        column: doubt.cause
        for column, doubt in doubts.items()
        if column in cells.columns
        and barred.isdisjoint([column, *doubt.features])
        and (doubt.features or column not in used)
    }
    reasons = pairing.spare | reasons | dict.fromkeys(ignored, "ignored")
    placed = {*used, *undecided, *sample.roles}
    others = (column for column in cells.columns if column not in placed)
    return Choice(chosen, {c: reasons.get(c, rest) for c in others} | cells.unreadable, undecided)


def _stated(
    layout: StatedLayout, pairing: Pairing, given: list[Feature], names: Names
) -> list[Feature]:
    """The layout's features, with what the options add."""
    stated = {feature.name: located(feature, names) for feature in layout.features}
    stated |= {feature.name: feature for feature in given if feature.name not in stated}
    for (name, option), fields in pairing.said.items():
        replaced = {"errors": (), "interval": None} if option == "errors" else {}
        said = {key: field for key, field in fields.items() if field or key != "unit"}
        stated[name] = Feature.model_validate(dict(stated[name]) | replaced | said)
    # A feature that was taken out takes its correlations along. A misspelt one must raise.
    for feature in stated.values():
        for other in (feature.correlations | feature.covariances).keys() - stated.keys():
            names[other]
    return list(stated.values())


def located(feature: Feature, names: Names) -> Feature:
    """A layout's feature, with its columns as the table spells them."""
    if feature.value is None and not feature.replicates:
        value = names.get(feature.name) if feature.value_columns else feature.name
        feature = feature.model_copy(update={"value": value})
    return feature.renamed(names.__getitem__)


def _completed(features: list[Feature], options: TableOptions) -> list[Feature]:
    """With the level that was given, and only the correlations among these features."""
    names = {feature.name for feature in features}
    unknown = {feature.name for feature in features if feature.scale == scales.UNKNOWN}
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


def _concerning(
    doubts: dict[str, Doubt], chosen: list[Feature], columns: list[str]
) -> dict[str, Doubt]:
    """Those on columns that may hold an uncertainty of one of the features that were named."""
    names, places = {f.name for f in chosen}, {column: j for j, column in enumerate(columns)}
    barred = [plain_key(f.name) for f in chosen if f.has_errors]
    every = [(plain_key(f.name), f.columns) for f in chosen]
    exact = [each for each, f in zip(every, chosen, strict=True) if not f.is_uncertain]

    def concerns(column: str, doubt: Doubt) -> bool:
        if doubt.features:
            return not names.isdisjoint(doubt.features)
        ways, place = markings(column), places.get(column, 0)
        stem = min((plain_key(way.stem) for way in ways), key=len, default="")
        if any(way.joins_two for way in ways):
            return not stem or sum(name in stem for name in barred) > 1
        # A feature that has its error bar needs no other, but may still have limits.
        flag = not ways or any(way.role == "flag" for way in ways)
        beside = {*columns[max(place - 1, 0) : place + 1 + flag]}
        return any(
            not beside.isdisjoint(own) or (ways and stem in name) or stem.startswith(name)
            for name, own in (every if flag else exact)
        )

    return {column: doubt for column, doubt in doubts.items() if concerns(column, doubt)}
