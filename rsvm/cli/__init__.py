"""The `rsvm` command."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from rsvm.cli.parser import parse


def main(argv: Sequence[str] | None = None) -> int:
    """The exit status. Each command loads its libraries only when it runs."""
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        if words[:1] == ["study"]:
            from rsvm.cli.study import run_workflow

            return run_workflow(words[1:])
        arguments = parse(words)
        return int(import_module(f"{__name__}.{arguments.pop('command')}").run(arguments))
    except BrokenPipeError:  # as in `rsvm predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ValueError, RuntimeError, OSError, MemoryError) as error:
        print("rsvm: error:", *_explained(error).split("\n"), file=sys.stderr)
        return 1


def _explained(error: Exception) -> str:
    from pydantic import ValidationError

    from rsvm.errors import InseparableError
    from rsvm.schema import faults

    if isinstance(error, ValidationError):
        return faults(error)
    if isinstance(error, InseparableError):  # its row counts the points, and not the file's rows
        return str(InseparableError())
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return "out of memory" if isinstance(error, MemoryError) else str(error)
