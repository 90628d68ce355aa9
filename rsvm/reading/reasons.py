"""Why a column is no feature by default, and when to ask rather than to leave it out."""

from collections import defaultdict

from rsvm.arrays import Array
from rsvm.reading import ids
from rsvm.reading.contents import Sample
from rsvm.reading.feature import Feature
from rsvm.reading.pairing import Doubt
from rsvm.reading.rules import CIRCUMSTANCE, NAMELESS
from rsvm.reading.words import WORD

NO_UNCERTAINTY = "no uncertainty is stated (--exact adds such columns)"
EITHER = "make it a feature with --exact, or leave it out with --ignore"


def reasons_against(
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
    plain = [f.name for f in found if f.name not in reasons and f.name not in kept]
    replicate = f"may be a replicate, as it agrees with its like: list them in a --layout, {EITHER}"
    causes = dict.fromkeys(_numbered_alike(sample, plain), replicate)
    causes |= _outnumbering(sample, reasons, len(kept) + len(doubts))
    causes |= {} if stated else _unlike_ids(sample, reasons)
    for name in reasons.keys() & sample.cells.columns.keys():
        if sample[name].kind == "several":
            cause = "holds several numbers in a cell, whose meaning is unknown: give each a column"
            causes[name] = f"{cause}, or leave it out with --ignore"
    asked = {f.name: Doubt(causes[f.name]) for f in found if f.name in causes}
    return reasons | causes, asked


def _outnumbering(sample: Sample, reasons: dict[str, str], kept: int) -> dict[str, str]:
    """Questions on the measurements without an uncertainty, if they are more than those `kept`."""
    unstated = (name for name, why in reasons.items() if why == NO_UNCERTAINTY)
    measured = [
        name
        for name in unstated
        if len(set(sample[name].numbers)) > 2 and not CIRCUMSTANCE.fullmatch(name)
    ]
    cause = f"states no uncertainty, as most of the measurements do not: {EITHER}"
    return dict.fromkeys(measured * (len(measured) > kept), f"{cause}, or name all the --features")


def _unlike_ids(sample: Sample, reasons: dict[str, str]) -> dict[str, str]:
    """Questions on what was taken for an id, and may be a measurement."""
    ranks = [name for name, why in reasons.items() if why == ids.SHUFFLED]
    causes = dict.fromkeys(ranks * (len(ranks) > 1), f"may number the rows, or rank them: {EITHER}")
    for name, why in reasons.items():
        if why == ids.BY_NAME and (sample[name].numbers % 1).any():
            causes[name] = f"is named like an id, but holds fractions: {EITHER}"
    return causes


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
