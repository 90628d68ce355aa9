"""Which methods `fit` lets compete."""

from typing import NamedTuple

from sklearn.pipeline import Pipeline

from rsvm.data import UncertainData
from rsvm.reading.table import Table
from rsvm.tables.candidates import contenders
from rsvm.tables.methods import (
    DECONVOLVABLE,
    EXPECTED,
    PLAIN,
    Method,
    errors_matter,
    why_not_deconvolved,
    why_unsuited,
)
from rsvm.tables.options import FitOptions


class Lineup(NamedTuple):
    """The `allowed` methods may become the model. Of two that tie, the first does."""

    contenders: list[Method]  # those that were asked for, or that suit the table
    allowed: list[Method]
    is_free: bool  # neither a formulation nor a guarantee was asked for
    notes: tuple[str, ...] = ()

    @property
    def every(self) -> list[Method]:
        """Those and the plain SVM, with the deconvolved ones last."""
        methods = {method.name: method for method in (*self.allowed, *self.contenders, PLAIN)}
        return sorted(methods.values(), key=lambda method: method.deconvolved)


def lineup(table: Table, options: FitOptions, steps: Pipeline, data: UncertainData) -> Lineup:
    """`steps` are the plain SVM's, fitted, and `data` is their output."""
    # A plain SVM has no knob, so it cannot meet a requirement on one.
    free = options.formulation is None and not options.required
    stated = [Method(each) for each in contenders(options, data, table.y)] or [PLAIN]
    reason, matter = why_not_deconvolved(table, options), errors_matter(steps, data.marginal_std)
    matter &= table.rows.states_uncertainty
    others = [PLAIN] * free
    if free and matter and not why_unsuited(EXPECTED, options, data, table.y):
        others.append(EXPECTED)
    # Without a guarantee to keep, only those are deconvolved that aim at accuracy.
    bases = others[: 2 if options.kernel == "linear" else 1]  # a kernel's moments take long
    bases = bases or [method for method in stated if method.name in DECONVOLVABLE]
    deconvolved = [method._replace(deconvolved=True) for method in bases]
    objections = {each.name: why_unsuited(each, options, data, table.y) for each in deconvolved}
    deconvolved = [each for each in deconvolved if not objections[each.name]]
    if options.deconvolve:
        if reason or not deconvolved:
            others_only = f"it is for {', '.join(DECONVOLVABLE)}"
            cause = reason or next(iter(objections.values()), others_only)
            raise ValueError(f"--deconvolve does not apply: {cause}")
        return Lineup(deconvolved, deconvolved, free)
    # Whoever names the plain SVM wants it plain.
    if reason or not matter or options.formulation == PLAIN.name:
        deconvolved = []
    beyond = matter and reason and options.deconvolve is None and table.layout.has_moments
    allowed = list({method.name: method for method in (*stated, *others, *deconvolved)}.values())
    return Lineup(stated, allowed, free, (f"Deconvolving was not tried: {reason}.",) * bool(beyond))
