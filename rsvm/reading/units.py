"""Units of measure. Astropy converts them, and is loaded only if two differ."""

import re
import warnings

PERCENT, FRACTION = "% of value", "fraction of value"
RELATIVE = {PERCENT: 0.01, FRACTION: 1.0}
# Common enough to be told without brackets, at the end of a name or in a row under the header.
COMMON = re.compile(
    r"[kcmunµμ]?(g|m|s|l|L|V|A|W|Pa|Hz|mol|M|Jy)|[kMG]?(eV|yr|pc|Hz|Pa)|[kMG]a|K|°[CF]?|min|hr?"
    r"|days?|years?|m?mag|dex|deg|rad|arc(sec|min)|[mu]as|pp[mbt]|(wt ?)?%|‰|pct|percent|permil"
)


def is_percent(unit: str | None) -> bool:
    """Also for wt% and the like."""
    return bool(re.search("%|pct|percent", unit or "", re.IGNORECASE))


def factor(unit: str | None, to: str | None, power: int = 1) -> float | None:
    """What turns a number in `unit` into one in `to` to that power, or None if that is unknown.

    No `unit` means the same as `to`.
    """
    if unit is None or unit == to:
        return 1.0
    if to is None:
        return None
    from astropy.units import Unit

    with warnings.catch_warnings(action="ignore"):  # on style, such as two slashes
        for spelling in ("generic", "cds"):
            try:
                return float(Unit(unit, format=spelling).to(Unit(to, format=spelling) ** power))
            except (ValueError, TypeError):
                continue
    return None
