"""The tail of S = sum_j span_j U_j, for independent U_j uniform in [0, 1], from its transform.

With L(s) = E exp(-s S) = prod_j (1 - exp(-s span_j)) / (s span_j), and any theta > 0,

    P(S < t) = (1 / pi) integral over y > 0 of Re[L(s) exp(s t) / s],    s = theta + i y.

Through the saddle point, the integrand of a sum of many terms is nearly a Gaussian in y. The
trapezoid rule then needs a few dozen nodes, whatever n is and however deep the tail.
"""

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled

MAX_NODES, RELATIVE_ERROR = 150, 1e-5


@compiled
def uniform_tails(spans: Array, t: Array) -> tuple[Array, Array]:
    """P(S < t) for each row's sum, and its error. NaN where too few terms count."""
    probability, error = np.empty(len(t)), np.empty(len(t))
    for i in range(len(t)):
        # S is symmetric, so the smaller of its two tails can always be the one computed.
        total = spans[i].sum()
        tail, error[i] = _lower_tail(spans[i], min(t[i], total - t[i]))
        probability[i] = tail if 2 * t[i] <= total else 1 - tail
    return probability, error


@compiled
def _saddle(spans: Array, t: float) -> tuple[float, float]:
    """The theta at which L(theta) exp(theta t) / theta is least, and the tilted deviation there."""
    theta, variance = 1 / t, 0.0
    for _ in range(60):  # the slope is concave, so Newton's method rises to its root
        slope, variance = t - 1 / theta, 1 / theta**2
        for span in spans:
            x = theta * span
            grown = np.expm1(min(x, 700.0))
            slope -= span * (0.5 - x / 12 if x < 1e-3 else 1 / x - 1 / grown)
            variance += span**2 * (1 / 12 if x < 1e-3 else 1 / x**2 - (1 + 1 / grown) / grown)
        theta -= slope / variance
        if slope**2 < 1e-3 * variance:
            break
    return theta, np.sqrt(variance)


@compiled
def _lower_tail(spans: Array, t: float) -> tuple[float, float]:
    theta, deviation = _saddle(spans, t)
    # The rule adds copies of the tilted law a period apart, which this makes negligible.
    step, n = 2 * np.pi / (8 * deviation + 14 / theta), len(spans)
    turn, phase, decay = np.empty(n, np.complex128), np.ones(n, np.complex128), np.empty(n)
    log_peak, count = theta * t, 0
    for span in spans:
        if theta * span > 1e-7:
            turn[count] = complex(np.cos(step * span), -np.sin(step * span))
            rest = -np.expm1(-theta * span)
            decay[count], log_peak, count = (
                1 / rest,
                log_peak + np.log(rest / theta / span),
                count + 1,
            )
        else:  # so short a term is as good as its mean
            t, log_peak = t - span / 2, log_peak - theta * span / 2
    total = 0.5
    for node in range(1, MAX_NODES):
        y = node * step
        shrink = theta / complex(theta, y)
        term, envelope, size = (
            shrink * complex(np.cos(y * t), np.sin(y * t)),
            abs(shrink),
            abs(shrink),
        )
        for j in range(count):
            phase[j] *= turn[j]
            factor = (phase[j] + decay[j] * (1 - phase[j])) * shrink
            term *= factor
            # A factor swings once it has turned by a half. Its crests bound all that is to come.
            crest = (2 * decay[j] - 1) * size
            envelope *= crest if crest < 0.7 else max(0.7, np.sqrt(factor.real**2 + factor.imag**2))
        total += term.real
        if envelope * node < RELATIVE_ERROR * total:
            tail = np.exp(log_peak) * total * step / (np.pi * theta)
            return tail, 2 * RELATIVE_ERROR * tail
    return np.nan, np.nan
