"""The `askance` command. Only the chosen command is imported, so that `--help` is instant."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from .arguments import build_parser
from .messages import note, show_warnings_as_notes

_FAILED, _INTERRUPTED, _PIPE_CLOSED = 1, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status. A fault of usage raises `SystemExit(2)`."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    options = build_parser().parse_args(arguments)
    try:
        command = import_module(f".{options.command}", __name__)
        with warnings.catch_warnings():
            show_warnings_as_notes()
            command.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (ValueError, OSError, RuntimeError, MemoryError) as error:
        note(f"askance: error: {_cause(error)}")
        return _FAILED
    return 0


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory for this table."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
