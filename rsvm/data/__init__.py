"""Points, and what is known about them."""

from rsvm.data.container import MissingFieldError, UncertainData, as_uncertain

__all__ = ["MissingFieldError", "UncertainData", "as_uncertain"]
