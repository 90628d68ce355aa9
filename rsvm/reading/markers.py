"""What a column's name says of its meaning. All the words that count are in `MARKERS`."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from rsvm.reading import scales, units

ERROR = "errors?|errs?|uncertaint(y|ies)|uncert|unc"
SIGMA = (
    "sigmas?|sig|σ|s d|sd|s e|se|sem|st ?dev|stddev|stdv|std|stderr|standard (deviation|dev|error)"
)

# Each meaning, with its sure words and its weak ones. A column with a sure word is paired, or stops
# the run. A weak word counts only if the rest of the name is another column's.
MARKERS = {
    # What the column holds. Of two in one name, as in `x_err_var`, the first here counts.
    "signal to noise": ("over err(or)?", "snr|s n"),
    "lower margin": ("lcl|lci|ci(lo|low|lower)", ""),
    "upper margin": ("ucl|uci|ci(hi|high|up|upper)", ""),
    "margin": (
        "margins? of errors?|moe|mo e|ci|cri|hdi|hpd"
        "|(confidence|credible|uncertainty|conf) (interval|int|limit|bound)s?",
        "margin",
    ),
    "inverse variance": ("ivar|inv ?var|inverse variance", ""),
    "variance": ("variance|var", ""),
    "correlation": ("", "corr?|correl|correlation|rho|ρ"),
    "covariance": ("covariance", "cov|covar"),
    "variation": ("rsd|rse|coefficient of variation", "cv"),
    "detection limit": ("lod|l?loq|mdl|detection limit|limit of (detection|quantification)", "dl"),
    "censored": ("censored|uplim|upperlim|ulim|lolim|llim|bdl|nondetect", "ul|cens?"),
    "detected": ("", "detected|detect|det"),
    "flag": ("", "flag|qual|qualifier|remark|operator|l"),
    "replicate": ("", "rep|repl|replicate|repeat|dup|run|trial|take|reading|measurement|meas|r"),
    "sigma": (SIGMA, ""),
    "error": (f"{ERROR}|±|c?msig(com)?", ""),
    # May be an uncertainty, of a kind that the name does not give.
    "doubtful": ("", "[bdesupq]|delta|δ|pm|rmse?|mad|iqr|tol|tolerance|precision|accuracy|spread"),
    # What qualifies those.
    "lower": ("", "lo|low|lower|lb|lwr|min|minimum|minus|neg|down|dn|m"),
    "upper": ("", "hi|high|upper|ub|upr|max|maximum|plus|pos|up"),
    "confidence": ("", "conf|confidence|cl|interval"),
    "limit": ("", "lim|limit"),
    "relative": ("", "rel|relative"),
    "fraction": ("", "frac|fractional|fraction"),
    "percent": ("", "%|pct|perc|percent|percentage"),
    "systematic": ("", "sys|syst|systematic"),
    "number": ("", r"\d+(\.\d+)?|one|two|three"),
    "coverage": ("", "k"),
    "statistical": ("", "stat|statistical|dev|deviation"),
    "filler": ("", "abs|absolute|standard|total|int|prop|ext|bars?|bound|is|of|on|vs|and"),
}
KINDS = list(MARKERS)[: list(MARKERS).index("doubtful") + 1]
# Words that a value's name may have, and its error's lack.
VALUE_WORDS = re.compile(
    "mean|avg|average|median|val|value|est|estimate|conc|concentration|result|obs|observed|best"
    "|rawvalue"
)
# Spellings in which the punctuation matters.
REWRITES = [
    (r"\+/-|\+-", "±"),
    (r"((?<![^\W_])(?<![.^])|(?<=err)|(?<=error))([123])s(?![a-z])", r"\2sigma"),
    (r"(?-i:[iI]Var)", "ivar"),
    (r"^(stat|syst?) ?([-+])$", r"\1 err\2"),
    (rf"({SIGMA}|err) ?(\^2|²)", " variance"),
    (rf"(?<![a-z])({ERROR}|{SIGMA})[ _]?\+(?=[)\]]|$| \()|(?<![^ _(])\+(?={ERROR})", " err plus "),
    (rf"(?<![a-z])({ERROR}|{SIGMA})[ _]?-(?=[)\]]|$| \()|(?<![^ _(])-(?={ERROR})", " err minus "),
    (r"^u\(", "unc("),
]
# Markers that are written without a break, as in `pl_masserr1` and `dx`.
GLUED = re.compile(
    r"errors?|err|ivar|sigma|sig|stdev|std|unc|(sd|lim|corr?|var)(?![a-z])|^(?-i:[des])", re.I
)
WORD = re.compile(r"\d+(?:\.\d+)?|[σ±%Δδ]|[A-Z]+(?![a-zß-öø-ÿ])|[A-Z]?[^\W\d_A-ZσΔδ]+")
# Conventions that mark a column by changing its value's name: how, and what the column then holds.
COMPANIONS = [
    (r"^[Mm](?=[Pp]?_)|M(?![A-Za-z])|(?<=\d)m(?=\d|$)", "E", scales.UNKNOWN),  # the US census
    (r"^vi$", "yi", scales.VARIANCE),  # meta-analyses
    (r"^sei$", "yi", scales.ONE_SIGMA),
]
LEVELS = (68, 68.27, 68.3, 80, 90, 95, 95.4, 99, 99.7)  # that need no % sign
MOST_MARKERS = 7  # in one name: every subset of them is tried


class Word(NamedTuple):
    """One word of a name, or a phrase of `MARKERS`."""

    text: str  # as written
    start: int
    end: int
    meaning: str | None
    sure: bool
    apart: bool  # set off by punctuation, unlike those of `minTemp`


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


def unnumbered(name: str) -> str:
    """Without the number that pandas or R gives a repeated name."""
    return re.sub(r"\.+\d+$", "", name)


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
        around = text[max(start - 1, 0) : start] + text[end : end + 1]
        meaning = None if "/" in around and not sure else meaning  # a ratio, such as Hg/Se
        words.append(Word(text[start:end], start, end, meaning, sure, not around.isalnum()))
        i += count
    if len(words) > 1 and words[-2].meaning == "replicate" and len(words[-1].text) == 1:
        lettered = len(words[-2].text) > 1  # as in `x_rep_a`
        words[-1] = words[-1]._replace(meaning="number") if lettered else words[-1]
    return [_in_context(word, text) for word in words]


def _in_context(word: Word, text: str) -> Word:
    """The few words whose meaning depends on their place or their letter case."""
    first, last, lower = word.start == 0, word.end == len(text), word.text.lower()
    if first and re.match(r"[eE][ _.-]|e\(", text):
        return word._replace(meaning="error", sure=word.text == "e")
    # Selenium, curies, and the `var1` of a table without names.
    if word.text in ("Se", "Ci") or (first and lower == "var"):
        ratio = "/" in text[max(word.start - 1, 0) : word.end + 1]
        return word._replace(sure=False, meaning=None if ratio else word.meaning)
    if first and re.match(r"E\(|[A-Za-z]-", text):  # a colour, or its excess
        return word._replace(meaning=None)
    if word.meaning == "doubtful" and len(lower) == 1 and text[: word.start].strip():
        after = text[word.end :]
        numbered = lower in "pqu" and re.match(r"\d|\W*k\W*\d", after)
        fits = not text[word.start - 1].isalnum() and ((lower == "e" and last) or numbered)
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
        return base._replace(role=role) if role and not side else None
    if kind in ("correlation", "covariance"):
        return base._replace(role=f"{kind}s")
    if kind in ("detection limit", "censored", "detected", "flag") or (
        not kind and "limit" in said
    ):
        role = "limit" if kind == "detection limit" else "flag"
        return base._replace(role="bounds" if side and not kind else role)
    if kind == "doubtful" and "coverage" not in said:
        return base._replace(role="doubtful")
    level = "margin" in kind or "confidence" in said or "%" in (scale or "")
    if not kind and "systematic" not in said:
        if words in ("minus", "plus") or said == {"statistical"} or said == {"number", "percent"}:
            return base._replace(role="doubtful")
        # These are sides of an error bar only, or seldom those of a bound.
        ends = [w for w in chosen.values() if w.meaning == side and side]
        usual = "lo|lower|lb|lwr|hi|upper|ub|upr" + "|min|max|low|high" * all(w.apart for w in ends)
        if not ends or not re.fullmatch(usual, ends[0].text.lower()):
            return None
        return base._replace(role="interval" if level else "bounds", scale=scale or scales.UNKNOWN)
    if kind in (*scales.POWERS, scales.SIGNAL_TO_NOISE):
        scale = kind
    # The sign in `95%` says nothing of the unit.
    percents = sum(w.meaning == "percent" for w in chosen.values()) - ("sign" in numbers)
    unit = units.PERCENT if percents else units.FRACTION if "fraction" in said else None
    unit = unit or ("relative" if "relative" in said else scales.UNKNOWN * (kind == "variation"))
    role = "interval" if side and ("margin" in kind or "confidence" in said) else "errors"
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
