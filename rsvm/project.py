"""The files beside the package: the Snakefile, the configs, the profiles and the environment."""

from pathlib import Path


def project_root() -> Path:
    """Where the Snakefile is: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parent
    return package / "_project" if (package / "_project").is_dir() else package.parent
