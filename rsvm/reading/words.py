"""A column's name, taken apart into its words and its unit."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from rsvm.reading import units
from rsvm.reading.rules import MARKERS, REWRITES, VALUE_WORDS

WORD = re.compile(r"\d+(?:\.\d+)?|[σ±%Δδ]|[A-Z]+(?![a-zß-öø-ÿ])|[A-Z]?[^\W\d_A-ZσΔδ]+")


class Word(NamedTuple):
    """One word of a name, or a phrase of `MARKERS`."""

    text: str  # as written
    start: int
    end: int
    meaning: str | None
    sure: bool
    apart: bool  # set off by punctuation, unlike those of `minTemp`


def key(name: str) -> str:
    """Equal for two names that differ only in their punctuation."""
    return "".join(WORD.findall(rewritten(name))).replace(".", "")


def plain_key(name: str) -> str:
    """The same without letter case, or words such as "mean"."""
    words = (word.casefold() for word in WORD.findall(rewritten(name)))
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


def unnumbered(name: str) -> str:
    """Without the number that pandas or R gives a repeated name."""
    return re.sub(r"\.+\d+$", "", name)


@lru_cache(maxsize=1 << 17)
def rewritten(name: str) -> str:
    """In the one spelling that `MARKERS` knows."""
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


def words_of(text: str) -> list[Word]:
    """Those of a rewritten name, with their meanings."""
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
    meanings = {word.meaning for word in words_of(rewritten(text))}
    return "/" not in text.replace("+/-", "") and not meanings & {None, "doubtful", "flag"}
