"""What the markers in a column's name say, taken together."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from rsvm.reading import scales, units
from rsvm.reading.rules import ENDS, EXTREMES, GLUED, KINDS, LEVELS
from rsvm.reading.words import WORD, Word, key, plain_key, rewritten, split_unit, words_of

MOST_MARKERS = 7  # in one name: every subset of them is tried


class Marking(NamedTuple):
    """One way to read a name: as the `role` that the column has for the one named `stem`."""

    stem: str
    role: str  # a field of `Feature`, or "doubtful"
    sure: bool = False
    side: str | None = None  # "lower" or "upper"
    scale: str | None = None
    unit: str | None = None  # if it is relative
    words: str = ""  # the markers, in lower case

    @property
    def joins_two(self) -> bool:
        """Whether the stem names two columns, and not one."""
        return self.role in ("correlations", "covariances")


@lru_cache(maxsize=1 << 17)
def markings(name: str) -> tuple[Marking, ...]:
    """Every way to read the name. Those with the longest stem come first, and bounds last."""
    text = rewritten(name)
    found = list(_markings(text))
    if (apart := GLUED.sub(r" \g<0> ", text)) != text:
        # Within a word, only "err" at one of its ends is seldom chance.
        sure = bool(re.search(r"(?i)(?<!t)err(or)?s?(?![a-z])|(?<![a-z])err[^aio]", text))
        known = {(key(each.stem), each.role) for each in found}
        loose = (each for each in _markings(apart) if (key(each.stem), each.role) not in known)
        found += [each._replace(sure=sure and each.sure) for each in loose]
    return tuple(sorted(found, key=lambda each: each.role in ("bounds", "doubtful")))


def marking_for(column: str, target: str, roles: Collection[str]) -> Marking | None:
    """How the name of a column reads, given that it plays one of the `roles` for the target."""
    ways = [way for way in markings(column) if way.role in roles]
    if same := [way for way in ways if plain_key(way.stem) == plain_key(target)]:
        return same[0]
    # The 2 in `CO2_sd` counts no sigmas.
    if re.search(r"(?i)[^\W\d_]\d+[ _.-]+s", column):
        ways = [way for way in ways if "sigma" not in (way.scale or "")]
    return ways[-1] if ways else None


def looks_uncertain(name: str) -> bool:
    """Whether the name has a sure marker."""
    return any(marking.sure for marking in markings(split_unit(name)[0]))


def is_bare(name: str) -> bool:
    """Whether the name is a sure marker and nothing else, as `2SE (%)` is."""
    return any(marking.sure and not marking.stem for marking in markings(split_unit(name)[0]))


def _markings(text: str) -> Iterator[Marking]:
    words = words_of(text)
    marked = [i for i, word in enumerate(words) if word.meaning][-MOST_MARKERS:]
    if all(words[i].meaning == "number" for i in marked):
        return
    for count in range(1, len(marked) + 1):
        for chosen in combinations(marked, count):
            if marking := _meaning({i: words[i] for i in chosen}):
                yield marking._replace(stem=_without(text, [words[i] for i in chosen]))


def _without(text: str, words: list[Word]) -> str:
    for word in reversed(words):
        text = text[: word.start].rstrip(" _.-") + text[word.end :]
    text = re.sub(r"\(\W*\)|\[\W*\]", "", text).strip(" _.-,:!=")
    return text if WORD.search(text) else ""


def _meaning(chosen: dict[int, Word]) -> Marking | None:
    """What these words of a name, by their places in it, say together."""
    said, numbers = {word.meaning for word in chosen.values()}, _numbers(chosen)
    kind, *rivals = [kind for kind in KINDS if kind in said] or [""]
    if numbers is None or set(rivals) - {"sigma", "error"}:
        return None
    sides = {s for s in ("lower", "upper") if s in said or s in kind or s == numbers.get("side")}
    if len(sides) > 1:
        return None
    side, scale = next(iter(sides), None), numbers.get("scale")
    words = " ".join(word.text.lower() for word in chosen.values())
    has_level = "margin" in kind or "confidence" in said or "%" in (scale or "")
    match kind:
        case "replicate" if "replicate" in numbers:
            role = "" if side else "replicates"
        case "replicate":
            role = "correlations" if words == "r" else ""
        case "correlation" | "covariance":
            role = f"{kind}s"
        case "detection limit":
            role = "limit"
        case "censored" | "detected" | "flag":
            role = "flag"
        case "doubtful" if "coverage" not in said:
            role = "doubtful"
        case _ if "systematic" in said:
            role = "systematic"
        case "":
            role = _role_of_qualifiers(list(chosen.values()), side, has_level)
        case _:
            role = "interval" if side and ("margin" in kind or "confidence" in said) else "errors"
    if kind in (*scales.POWERS, scales.SIGNAL_TO_NOISE):
        scale = kind
    elif has_level and scale is None:
        scale = scales.UNKNOWN
    # The sign in `95%` says nothing of the unit.
    percents = sum(word.meaning == "percent" for word in chosen.values()) - ("sign" in numbers)
    relative = {"fraction": units.FRACTION, "relative": "relative", "variation": scales.UNKNOWN}
    unit = units.PERCENT if percents else next((u for k, u in relative.items() if k in said), None)
    sure = any(word.sure for word in chosen.values())
    return Marking("", role, sure, side, scale, unit, words) if role else None


def _role_of_qualifiers(words: list[Word], side: str | None, has_level: bool) -> str:
    """For markers that do not say what the column holds, such as `lo` or `97.5%`."""
    said = {word.meaning for word in words}
    if "limit" in said:
        return "bounds" if side else "flag"
    if said in ({"statistical"}, {"number", "percent"}):
        return "doubtful"
    if not has_level and any(w.meaning != side and w.text.lower() != "bound" for w in words):
        return ""
    for word in (word for word in words if side and word.meaning == side):
        text = word.text.lower()
        if ENDS.fullmatch(text) or (EXTREMES.fullmatch(text) and (word.apart or has_level)):
            return "interval" if has_level else "bounds"
        if len(words) == 1 and (EXTREMES.fullmatch(text) or text in ("minus", "plus")):
            return "doubtful"
    return ""


def _numbers(chosen: dict[int, Word]) -> dict[str, str] | None:
    """What the numbers among the words mean, or None if one of them means nothing."""
    found, said = {}, {word.meaning for word in chosen.values()}
    for i, word in chosen.items():
        if word.meaning != "number":
            continue
        before, after = (chosen[j].meaning if j in chosen else None for j in (i - 1, i + 1))
        if before == "replicate" and len(word.text) < 3:
            found["replicate"] = word.text
            continue
        digits = {"one": "1", "two": "2", "three": "3"}.get(word.text.lower(), word.text)
        number = float(digits) if digits[0].isdigit() else 0
        if 0 < number <= 6 and (after == "sigma" or before == "coverage"):
            found["scale"] = f"{number:g} sigma"
        elif number in (1, 2) and before in ("sigma", "error"):
            found["side"] = "upper" if number == 1 else "lower"
        elif said == {"number", "percent"} or "doubtful" in said:  # perhaps a percentile
            continue
        elif number in LEVELS or (50 <= number < 100 and after == "percent"):
            found |= {"scale": f"{number:g}%"} | ({"sign": "%"} if after == "percent" else {})
        else:
            return None
    return None if "coverage" in said and "scale" not in found else found
