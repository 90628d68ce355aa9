"""Cells that say more than a number: `1.2 ± 0.3`, `1.23(4)`, `1.2 +0.3 -0.2`, `<0.7`."""

import re
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rsvm.arrays import Array

# On which side of a limit the true value lies.
BELOW, MEASURED, ABOVE, EITHER = -1, 0, 1, 2
FLAGS = {
    flag: side
    for side, flags in {
        BELOW: "< <= ≤ u uj ul upper left nd bdl lt",
        ABOVE: "> >= ≥ ll lower right gt -1",
        MEASURED: "= == ~ : j 0 false no f n",
        EITHER: "1 true yes t y l",
    }.items()
    for flag in flags.split()
}
LIMIT_WORDS = (
    r"[<>]? ?(n\.?d\.?|b\.?d\.?l?\.?|b?lo[dq]|[lu]loq|m?dl|rl|blq|bql)|not detected|non.?detect\w*"
    r"|undetect\w+|below [a-z ]+|trace"
)

_NUMBER = r"\d[\d.,]*(?:[eE][-+]?\d+)?|[.,]\d+"
_VALUE, _FIRST = rf"(?P<value>[-+−]?(?:{_NUMBER}))", rf"(?P<first>{_NUMBER})"
_POWER = r"(?: ?(?:[eE]|[x×*] ?10\^?)(?P<power>[-+]?\d+))?"
_SIDE = r" ?[\^_/,(]? ?\{? ?[-+−] ?"
USUAL = r"^(-?[\d.,]+(e[-+]?\d+)?)? ?±? ?([\d.,]+(e[-+]?\d+)?%?)?$"
# Each is tried on the cells that are not yet of the form `value ± error`.
FORMS = [
    rf"\({_VALUE} ?± ?{_FIRST}\){_POWER}",
    rf"{_VALUE} ?[(\[] ?± ?{_FIRST}[)\]]",
    rf"(?P<value>[-+−]?\d+[.,](?P<decimals>\d+))\((?P<first>\d+)\){_POWER}",
    rf"(?P<value>[-+−]?\d+) ?\({_FIRST}\)",
    rf"{_VALUE} ?\((?P<first>\d*[.,]\d+)\)",
    rf"{_VALUE}{_SIDE}{_FIRST}\}}?{_SIDE}(?P<second>{_NUMBER})[}})]?",
]
# In 1.23 (4), the 4 may be 4 or 0.04. It passes here and fails later, so that the user is asked.
WITH_ERROR = re.compile(
    r"[$(]?[-+−]?[\d.,' ]+(e[-+]?\d+)?%?[ $]*"
    r"([(\[]?(±|\+/?-|\\pm)[ $]*[\d.,].*|\([\d.,]+\)(e[-+]?\d+)?"
    r"|[\^_(]?\{?(\+[\d.,e]+[}\s_/,{]*[-−]|[-−][\d.,e]+[}\s^/,{]*\+)[\d.,e]+[})]?\$?)"
)


class Parts(NamedTuple):
    """A column taken apart. The texts are numbers, whose decimal mark is yet to be settled."""

    value: Any
    errors: list[Any]  # none, one, or an asymmetric bar's two
    value_power: Array  # of ten
    error_power: Array
    percent: Array  # where the error has that sign
    sides: Array  # of a limit


def is_limit(text: str) -> bool:
    """Whether a cell in lower case gives a limit, or says that nothing was detected."""
    return bool(re.fullmatch(rf"[<>≤≥]=? ?[-+]?[\d.,]+(e[-+]?\d+)?( ?±.*)?|{LIMIT_WORDS}", text))


def dissect(text: Any, of_errors: bool) -> Parts:
    """From trimmed text with nulls. What fits no form stays whole, in `value`.

    In a column `of_errors`, 5% is ±5%.
    """
    text, m, second = pc.replace_substring(text, "+/-", "±"), len(text), None
    value_power, error_power, sides = np.zeros(m), np.zeros(m), np.zeros(m, np.int8)
    if of_errors:
        text = pc.replace_substring_regex(text, r"^([\d.,]+ ?%)$", r"±\1")
    # Most cells are usual, and are spared the slower search.
    if (
        odd := np.asarray(pc.fill_null(pc.invert(pc.match_substring_regex(text, USUAL)), False))
    ).any():
        text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
        some = pc.replace_substring_regex(
            pc.replace_substring(text.filter(odd), "$", ""), r"\pZ+", " "
        )
        some, sides[odd] = _without_limits(pc.replace_substring_regex(some, r"\+-|\\pm", "±"))
        some, others, value_power[odd], error_power[odd] = _in_plain_form(some)
        text = pc.replace_with_mask(text, odd, some)
        second = others and pc.replace_with_mask(pa.nulls(m, pa.string()), odd, others)
    halves = pc.split_pattern(text, "±", max_splits=1)
    if pc.min(pc.list_value_length(halves)).as_py() != 2:
        halves = pc.list_slice(halves, 0, 2, return_fixed_size_list=True)
    value, first = (pc.ascii_trim_whitespace(pc.list_element(halves, j)) for j in (0, 1))
    percent = np.asarray(pc.fill_null(pc.ends_with(first, "%"), False))
    first = pc.utf8_rtrim(first, "% ") if percent.any() else first
    errors = [error for error in (first, second) if error is not None and error.null_count < m]
    value = pc.if_else(pc.equal(value, ""), None, value)
    return Parts(value, errors, value_power, error_power, percent, sides)


def _matches(text: Any, pattern: str) -> Array:
    return np.asarray(pc.fill_null(pc.match_substring_regex(text, f"(?i){pattern}"), False))


def _without_limits(text: Any) -> tuple[Any, Array]:
    words, above = _matches(text, f"^({LIMIT_WORDS})$"), _matches(text, "^[>≥]")
    sides = np.where(above, ABOVE, BELOW * (words | _matches(text, r"^[<≤]|\d ?U$")))
    if sides.any():
        text = pc.if_else(words, None, pc.replace_substring_regex(text, "^[<>≤≥]=? *| ?U$", ""))
    return text, sides.astype(np.int8)


def _in_plain_form(text: Any) -> tuple[Any, Any, Array, Array]:
    """As `value ± error`; any second errors; and the powers of ten of the values and the errors."""
    second, (value_power, error_power) = None, np.zeros((2, len(text)))
    for form in FORMS:
        if not (fits := _matches(text, f"^{form}$")).any():
            continue
        groups = pc.extract_regex(text, f"^{form}$")
        part = {field.name: pc.struct_field(groups, field.name) for field in groups.type}
        joined = pc.binary_join_element_wise(part["value"], part["first"], "±")
        text = pc.if_else(fits, joined, text)
        if "power" in part:
            power = pc.if_else(pc.equal(part["power"], ""), "0", part["power"])
            value_power[fits] = error_power[fits] = np.asarray(pc.cast(power, pa.float64()))[fits]
        if "decimals" in part:
            error_power[fits] -= np.asarray(pc.utf8_length(part["decimals"]))[fits]
        second = part.get("second", second)
    return text, second, value_power, error_power
