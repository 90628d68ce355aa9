"""The errors and warnings that a caller may want to tell apart."""

_NEEDS = {
    "box": (
        "lower and upper, which are missing; "
        "a std is not a bound, but with_bounds(sigmas=...) makes it one"
    ),
    "ball": "radius, or lower and upper, which are missing",
    "radius": "radius, which is missing",
    "polytope": "D and d, or lower and upper, which are missing",
    "moments": "std or cov, which are missing; bounds do not determine them",
    "uncertainty": "a std, a cov or bounds, which are all missing",
    "law": (
        "the whole law of the noise: name it with noise='gaussian' or noise='uniform_box'; "
        "the guarantee is for that law only"
    ),
}


class MissingFieldError(ValueError):
    """The data lacks what `user`, a formulation or a noise law, has `need` of."""

    def __init__(self, user: str, need: str) -> None:
        super().__init__(user, need)
        self.user, self.need = user, need

    def __str__(self) -> str:
        return f"{self.user} needs {_NEEDS[self.need]}"


class CorrelationError(ValueError):
    """A formulation that assumes independent features was given correlated ones."""

    def __str__(self) -> str:
        return f"{self.args[0]} assumes independent features, but the data has correlations"


class InseparableError(ValueError):
    """A hard margin has no solution. The argument, if any, is a row that is in the way."""

    def __str__(self) -> str:
        place = f" (see row {self.args[0]})" if self.args else ""
        return (
            "a hard margin (C=inf) needs data that can be separated, uncertainty included, and "
            f"no separation was found{place}: choose a finite C"
        )


class SparseError(ValueError, TypeError):
    """The input is a sparse matrix. It is a TypeError too, as in scikit-learn."""


class UncertifiedError(RuntimeError):
    """No solver reached an answer that could be certified."""


class SmallClassError(ValueError):
    """A class is too small to be cross-validated."""


class OpenQuestionsError(ValueError):
    """A table cannot be read until the user answers these `args`, each of which names an option."""

    def __str__(self) -> str:
        if len(self.args) == 1:
            return str(self.args[0])
        return "\n- ".join([f"the table leaves {len(self.args)} questions open:", *self.args])


class ConfigError(ValueError):
    """The study's config has an unknown key or an impossible value."""


class CollapseWarning(UserWarning):
    """The optimum has w = 0, so the model, or one of its machines, ignores its input."""
