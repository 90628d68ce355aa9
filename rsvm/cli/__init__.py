"""The `rsvm` command."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from rsvm.cli.parser import parse
from rsvm.errors import InseparableError, OpenQuestionsError
from rsvm.process import spare_the_collector


def command() -> int:
    """`main`, in a process of its own."""
    spare_the_collector()
    return main()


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
        lines = _explained(error).split("\n")
        apart = "\n" if isinstance(error, OpenQuestionsError) else " "
        print("rsvm: error:", apart.join(lines), file=sys.stderr)
        return 1


def _explained(error: Exception) -> str:
    from pydantic import ValidationError

    from rsvm.schema import faults

    if isinstance(error, ValidationError):
        return faults(error)
    if isinstance(error, InseparableError):  # its row counts the points, and not the file's rows
        return str(InseparableError())
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return "out of memory" if isinstance(error, MemoryError) else str(error)
