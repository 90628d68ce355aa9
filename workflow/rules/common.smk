# What the study and the comparison of a user's table share.

import json
from pathlib import Path

from snakemake.exceptions import WorkflowError

import rsvm
from rsvm.project import project_root
from rsvm.reporting import folders

SETTINGS = {}  # by path: lock.smk writes them


def code(*patterns):
    """The library's files that a rule runs. As inputs, editing them reruns that rule."""
    package = Path(rsvm.__file__).parent
    return sorted(str(path) for pattern in patterns for path in package.glob(pattern))


def settings_file(name, text):
    """An input whose date changes with the text."""
    SETTINGS[path := f"{RESULTS}/settings/{name}.json"] = text
    return path


def environment():
    """envs/rsvm.yaml with the lock file's digest, by which Snakemake knows when to rebuild it."""
    envs = project_root() / "envs"
    digest = folders.digest(envs / "requirements.lock")
    folder = Path(".snakemake", "rsvm", digest[:16]).absolute()
    for name in ("rsvm.post-deploy.sh", "rsvm.yaml"):
        folders.update(folder / name, (envs / name).read_text() + f"# {digest}\n")
    return str(folder / "rsvm.yaml")


ENVIRONMENT = environment()
