"""Points, and what is known about them."""

from rsvm.data.container import UncertainData, as_uncertain

__all__ = ["UncertainData", "as_uncertain"]
