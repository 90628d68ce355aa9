"""What a column's name says of its meaning. All the words that count are in `MARKERS`."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from rsvm.reading import scales, units

ERROR = "errors?|errs?|uncertaint(y|ies)|uncert|unc"
SIGMA = "sigmas?|sig|σ|s d|sd|s e|se|sem|st ?dev|stddev|std|stderr|standard (deviation|dev|error)"

# Each meaning, with its sure words and its weak ones. A column with a sure word is paired, or stops
# the run. A weak word counts only if the rest of the name is another column's.
MARKERS = {
    # What the column holds. Of two in one name, as in `x_err_var`, the first here counts.
    "signal to noise": ("over err(or)?", "snr|s n"),
    "lower margin": ("lcl|lci", ""),
    "upper margin": ("ucl|uci", ""),
    "margin": (
        "margins? of errors?|moe|mo e|(confidence|credible|conf) (interval|int|limit|bound)s?"
        "|ci|cri|hdi|hpd",
        "margin",
    ),
    "inverse variance": ("ivar|i var|inv ?var|inverse variance", ""),
    "variance": ("variance|var", ""),
    "correlation": ("", "corr?|correl|correlation|rho|ρ"),
    "covariance": ("covariance", "cov|covar"),
    "variation": ("rsd|rse|coefficient of variation", "cv"),
    "detection limit": ("lod|l?loq|mdl|detection limit|limit of (detection|quantification)", "dl"),
    "censored": ("censored|uplim|upperlim|lolim|bdl|nondetect", "ul|cens"),
    "flag": ("", "flag|qual|qualifier|remark|operator|l"),
    "replicate": ("", "rep|repl|replicate|repeat|dup|run|trial|take|reading|measurement|meas|r"),
    "sigma": (SIGMA, ""),
    "error": (f"{ERROR}|±|c?msig(com)?", ""),
    # May be an uncertainty, of a kind that the name does not give.
    "doubtful": ("", "[bdesupq]|delta|δ|rms|rmse|mad|iqr|tol|tolerance|precision|accuracy|spread"),
    # What qualifies those.
    "lower": ("", "lo|low|lower|lb|lwr|min|minimum|minus|neg|down|dn|m"),
    "upper": ("", "hi|high|upper|ub|upr|max|maximum|plus|pos|up"),
    "confidence": ("", "conf|confidence|cl"),
    "limit": ("", "lim|limit"),
    "relative": ("", "rel|relative"),
    "fraction": ("", "frac|fractional|fraction"),
    "percent": ("", "%|pct|perc|percent|percentage"),
    "systematic": ("", "sys|syst|systematic"),
    "number": ("", r"\d+(\.\d+)?|one|two|three"),
    "coverage": ("", "k"),
    "filler": ("", "abs|absolute|standard|stat|statistical|total|bars?|bound|dev|is|of|on|vs|and"),
}
KINDS = list(MARKERS)[: list(MARKERS).index("doubtful") + 1]
# Words that a value's name may have, and its error's lack.
VALUE_WORDS = re.compile(
    "mean|avg|average|median|val|value|est|estimate|conc|concentration|result|obs|observed|best"
)
# Spellings in which the punctuation matters.
REWRITES = [
    (r"\+/-|\+-", "±"),
    (r"(?<![^\W_])(?<![.^])([123])s(?![a-z])", r"\1sigma"),
    (rf"({SIGMA}|err) ?(\^2|²)", " variance"),
    (rf"(?<![a-z])({ERROR}|{SIGMA})[ _]?\+(?=[)\]]|$| \()|(?<![^ _(])\+(?={ERROR})", " err plus "),
    (rf"(?<![a-z])({ERROR}|{SIGMA})[ _]?-(?=[)\]]|$| \()|(?<![^ _(])-(?={ERROR})", " err minus "),
    (r"^u\(", "unc("),
]
# Markers that are written without a break, as in `pl_masserr1` and `dx`.
GLUED = re.compile(
    r"errors?|err|ivar|sigma|sig|stdev|std|unc|(sd|lim|corr?|var)(?![a-z])|^[de]", re.I
)
WORD = re.compile(r"\d+(?:\.\d+)?|[σ±%Δδ]|[A-Z]+(?![a-zß-öø-ÿ])|[A-Z]?[^\W\d_A-ZσΔδ]+")
MOST_MARKERS = 7  # in one name: every subset of them is tried


class Word(NamedTuple):
    """One word of a name, or a phrase of `MARKERS`."""

    text: str  # as written
    start: int
    end: int
    meaning: str | None
    sure: bool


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


def key(name: str) -> str:
    """Equal for two names that differ only in their punctuation."""
    return "".join(WORD.findall(_rewritten(name))).replace(".", "")


def plain_key(name: str) -> str:
    """The same without letter case, or words such as "mean"."""
    words = (word.casefold() for word in WORD.findall(_rewritten(name)))
    return "".join(word for word in words if not VALUE_WORDS.fullmatch(word)).replace(".", "")


@lru_cache(maxsize=1 << 17)
def split_unit(name: str, unbracketed: bool = False) -> tuple[str, str | None]:
    """The rest of the name, and its unit. The bracket in `mass (SD)` holds none."""
    if match := re.fullmatch(r"(?![eE]_[(\[])(.+?)[ _]*[(\[]([^()\[\]]+)[)\]]", name):
        parts = [part.strip() for part in re.split("[,;]", match[2])]
        marks = [part for part in parts if _is_marker(part) and not units.COMMON.fullmatch(part)]
        if unit := ", ".join(part for part in parts if part not in marks):
            return " ".join([match[1], *marks]), unit
    match = re.fullmatch(r"(.+)[ _](.+)", name)
    if unbracketed and match and units.COMMON.fullmatch(match[2]):
        return match[1], match[2]
    return name, None


@lru_cache(maxsize=1 << 17)
def markings(name: str) -> tuple[Marking, ...]:
    """Every way to read the name. Those with the longest stem come first, and bounds last."""
    text = _rewritten(name)
    found = list(_markings(text))
    if (apart := GLUED.sub(r" \g<0> ", text)) != text:
        # Within a word, only a final "err" is seldom chance.
        sure = bool(re.search(r"(?<!t)err(or)?s?(?![a-z])", text, re.IGNORECASE))
        known = {(key(each.stem), each.role) for each in found}
        loose = (each for each in _markings(apart) if (key(each.stem), each.role) not in known)
        found += [each._replace(sure=sure and each.sure) for each in loose]
    return tuple(sorted(found, key=lambda each: each.role in ("bounds", "doubtful")))


def looks_uncertain(name: str) -> bool:
    """Whether the name has a sure marker."""
    return any(marking.sure for marking in markings(split_unit(name)[0]))


def is_bare(name: str) -> bool:
    """Whether the name is a sure marker and nothing else, as `2SE (%)` is."""
    return any(marking.sure and not marking.stem for marking in markings(split_unit(name)[0]))


@lru_cache(maxsize=1 << 17)
def _rewritten(name: str) -> str:
    for pattern, replacement in REWRITES:
        name = re.sub(pattern, replacement, name, flags=re.IGNORECASE)
    return unicodedata.normalize("NFKC", name)


@lru_cache(maxsize=1 << 17)
def _looked_up(phrase: str) -> tuple[str | None, bool]:
    for meaning, patterns in MARKERS.items():
        for pattern, sure in zip(patterns, (True, False), strict=True):
            if re.fullmatch(pattern, phrase):
                return meaning, sure
    return None, False


def _words(text: str) -> list[Word]:
    found, words, i = list(WORD.finditer(text)), [], 0
    while i < len(found):
        for count in range(min(3, len(found) - i), 0, -1):
            phrase = " ".join(match[0].lower() for match in found[i : i + count])
            # Of all numbers, one stands for the rest: a wide table has thousands.
            meaning, sure = _looked_up(re.sub(r"\d+", "0", phrase))
            if meaning:
                break
        start, end = found[i].start(), found[i + count - 1].end()
        words.append(Word(text[start:end], start, end, meaning, sure))
        i += count
    if len(words) > 1 and words[-2].meaning == "replicate" and len(words[-1].text) == 1:
        lettered = len(words[-2].text) > 1  # as in `x_rep_a`
        words[-1] = words[-1]._replace(meaning="number") if lettered else words[-1]
    return [_in_context(word, text) for word in words]


def _in_context(word: Word, text: str) -> Word:
    """The few words whose meaning depends on their place or their letter case."""
    first, last, lower = word.start == 0, word.end == len(text), word.text.lower()
    if first and re.match(r"[eE][ _.(-]", text):
        return word._replace(meaning="error", sure=word.text == "e")
    # Selenium, curies, and the `var1` of a table without names.
    if word.text in ("Se", "Ci") or (first and lower == "var"):
        return word._replace(sure=False)
    if word.meaning == "doubtful" and len(lower) == 1 and text[: word.start].strip():
        after = text[word.end :]
        fits = (lower == "e" and last) or re.match(r"\d" if lower in "pq" else r"\W*k\W*\d", after)
        plus = lower == "p" and last and re.search(r"err\W*_?$", text[: word.start], re.IGNORECASE)
        return word if fits else word._replace(meaning="upper" if plus else None)
    return word


def _is_marker(text: str) -> bool:
    meanings = {word.meaning for word in _words(_rewritten(text))}
    return "/" not in text.replace("+/-", "") and not meanings & {None, "doubtful", "flag"}


def _markings(text: str) -> Iterator[Marking]:
    words = _words(text)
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
    said = {word.meaning for word in chosen.values()}
    kind, *rivals = [kind for kind in KINDS if kind in said] or [""]
    sides = {side for side in ("lower", "upper") if side in said or side in kind}
    numbers = _numbers(chosen)
    if numbers is None or set(rivals) - {"sigma", "error"}:
        return None
    sides |= {numbers["side"]} if "side" in numbers else set()
    if len(sides) > 1 or ("percent" in said and len(chosen) == 1):
        return None
    side, scale = next(iter(sides), None), numbers.get("scale")
    words = " ".join(word.text.lower() for word in chosen.values())
    base = Marking("", "errors", any(w.sure for w in chosen.values()), side, scale, None, words)
    if kind == "replicate":
        role = "replicates" if "replicate" in numbers else "correlations" * (words == "r")
        return base._replace(role=role) if role else None
    if kind in ("correlation", "covariance"):
        return base._replace(role=f"{kind}s")
    if kind in ("detection limit", "censored", "flag") or (not kind and "limit" in said):
        role = "limit" if kind == "detection limit" else "flag"
        return base._replace(role="bounds" if side and not kind else role)
    if kind == "doubtful" and "coverage" not in said:
        return base._replace(role="doubtful")
    level = "margin" in kind or "confidence" in said or "%" in (scale or "")
    if not kind and "systematic" not in said:
        if re.search(r"\b(minus|plus|neg|pos|down|dn|up|m)\b", words):  # sides of an error only
            return base._replace(role="doubtful") if words in ("minus", "plus") else None
        role = "interval" if level else "bounds"
        return base._replace(role=role, scale=scale or scales.UNKNOWN) if side else None
    if kind in (*scales.POWERS, scales.SIGNAL_TO_NOISE):
        scale = kind
    # The sign in `95%` says nothing of the unit.
    percents = sum(w.meaning == "percent" for w in chosen.values()) - ("sign" in numbers)
    unit = units.PERCENT if percents else units.FRACTION if "fraction" in said else None
    unit = unit or ("relative" if "relative" in said else scales.UNKNOWN * (kind == "variation"))
    role = "interval" if side and "margin" in kind else "errors"
    role = "systematic" if "systematic" in said else role
    scale = scale or (scales.UNKNOWN if level else None)
    return base._replace(role=role, scale=scale, unit=unit or None)


def _numbers(chosen: dict[int, Word]) -> dict[str, str] | None:
    """What the numbers among the words mean, or None if one of them means nothing."""
    found, said = {}, {word.meaning for word in chosen.values()}
    for i, word in chosen.items():
        if word.meaning != "number":
            continue
        before, after = (chosen[j].meaning if j in chosen else None for j in (i - 1, i + 1))
        if before == "replicate":
            found["replicate"] = word.text
            continue
        digits = {"one": "1", "two": "2", "three": "3"}.get(word.text.lower(), word.text)
        number = float(digits) if digits[0].isdigit() else 0
        if 0 < number <= 6 and (after == "sigma" or before == "coverage"):
            found["scale"] = f"{number:g} sigma"
        elif number in (1, 2) and before in ("sigma", "error"):
            found["side"] = "upper" if number == 1 else "lower"
        elif 50 <= number < 100 or "doubtful" in said:
            found |= {"scale": f"{number:g}%"} | ({"sign": "%"} if after == "percent" else {})
        else:
            return None
    return None if "coverage" in said and "scale" not in found else found
