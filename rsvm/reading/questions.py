"""What only the user can settle, gathered so that one message asks all of it."""

from types import TracebackType
from typing import Self

from rsvm.errors import OpenQuestionsError
from rsvm.phrases import listed


class Questions:
    """Reading goes on past each one. As a context, it raises them all at its end."""

    def __init__(self) -> None:
        self.by_cause: dict[str, dict[str, str]] = {}

    def ask(self, column: str, cause: str, subject: str | None = None) -> None:
        """The `cause` ends a sentence about the column, and names the option that settles it."""
        self.by_cause.setdefault(cause, {}).setdefault(column, subject or repr(column))

    @property
    def lines(self) -> list[str]:
        """One for each cause, with all the columns that share it."""
        lines = []
        for cause, subjects in self.by_cause.items():
            first, *others = subjects
            likewise = f" (likewise {listed(others, 40)})" * bool(others)
            lines.append(f"{subjects[first]} {cause}{likewise}")
        return lines

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> None:
        if self.by_cause and (error is None or isinstance(error, ValueError)):
            raise OpenQuestionsError(*self.lines, *filter(None, [error and str(error)])) from None
