"""Seeds that derive from what they are for, so that adding a dataset changes no other row."""

from hashlib import sha256

import numpy as np


def seed_of(*identity: object) -> int:
    """The seed of whatever these words identify."""
    return int.from_bytes(sha256("/".join(map(str, identity)).encode()).digest()[:8])


def stream(*identity: object) -> np.random.Generator:
    """A generator with that seed."""
    return np.random.default_rng(seed_of(*identity))
