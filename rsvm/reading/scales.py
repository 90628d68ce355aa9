"""An error's scale: how a stated number relates to one standard deviation."""

import re
from statistics import NormalDist

import numpy as np

from rsvm.arrays import Array

ONE_SIGMA, UNKNOWN = "1 sigma", "unknown"
VARIANCE, INVERSE_VARIANCE, SIGNAL_TO_NOISE = "variance", "inverse variance", "signal to noise"
POWERS = {VARIANCE: 2, INVERSE_VARIANCE: -2}  # of the deviation, and so of its unit


def checked_scale(scale: str) -> str:
    """In its usual spelling."""
    if scale in (*POWERS, SIGNAL_TO_NOISE, UNKNOWN):
        return scale
    if match := re.fullmatch(r"(\d+\.?\d*) ?(sigma|%)", scale):
        number = float(match[1])
        if match[2] == "sigma" and number > 0:
            return f"{number:g} sigma"
        if 50 <= number < 100:
            return f"{number:.10g}%"
    raise ValueError(
        f"{scale!r} is no scale: write it as '2 sigma', as a confidence level from '50%' on, or "
        f"as '{VARIANCE}', '{INVERSE_VARIANCE}' or '{SIGNAL_TO_NOISE}'"
    )


def deviations(stated: Array, scale: str, values: Array) -> Array:
    """Standard deviations. A confidence level is two-sided, and of Gaussian errors."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if scale in POWERS:
            return stated ** (1 / POWERS[scale])
        if scale == SIGNAL_TO_NOISE:
            return np.abs(values / stated)
    if scale.endswith("%"):
        return stated / NormalDist().inv_cdf(0.5 + float(scale[:-1]) / 200)
    return stated if scale in (ONE_SIGMA, UNKNOWN) else stated / float(scale.split()[0])


def mentioned_scales(prose: str) -> set[str]:
    """Those that a caption, or a column's description, gives its errors.

    `UNKNOWN` stands for talk of relative errors or of variances.
    """
    text = prose.lower()
    levels = r"(?<![\w.])([5-9]\d(?:\.\d+)?) ?% ?(?:conf|cred|c\.?[il]\b|err|uncert|interval)"
    found = {f"{level}%" for level in re.findall(levels, text)}
    if re.search(r"err|uncert|±|interval|precision|confidence", text):
        sigma = r"[ -]?(?:[{\\]?sigma|σ|s\.?[de]?\b|standard [de])"
        counts = re.findall(rf"(?<![\w.])([1-5](?:\.\d+)?|two|three){sigma}", text)
        counts += re.findall(r"\bk ?= ?([1-5](?:\.\d+)?)\b", text)
        found |= {{"two": "2", "three": "3"}.get(k, k) + " sigma" for k in counts}
        other = r"(percent|per cent|in %|relative|fractional|variances?)"
        if re.search(rf"(err|uncert)\w*( \w+){{0,3}} {other}|{other} (err|uncert)", text):
            found.add(UNKNOWN)
    return {ONE_SIGMA if scale.startswith("68") else checked_scale(scale) for scale in found}
