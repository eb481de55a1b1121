"""The `askance` command. Only the chosen command is imported, so that `--help` is instant."""

import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module

from .arguments import build_parser
from .messages import note, show_warnings_as_notes

_FAILED, _FOUND, _INTERRUPTED, _PIPE_CLOSED = 1, 3, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status. A fault of usage raises `SystemExit(2)`."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    options = build_parser().parse_args(arguments)
    try:
        with warnings.catch_warnings(), _termination_as_interrupt():
            command = import_module(f".{options.command}", __name__)
            show_warnings_as_notes()
            failing = command.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        note("askance: interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return _PIPE_CLOSED
    except (ValueError, OSError, RuntimeError, MemoryError) as error:
        note(f"askance: error: {_cause(error)}")
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        return _FAILED
    return _FOUND if failing else 0


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """So that a scheduler's SIGTERM removes half-written files, as Ctrl-C does."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
            restore.callback(signal.signal, signal.SIGTERM, earlier)
        yield


def _discard_output() -> None:
    """Python flushes once more as it exits, and would complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory for this table."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
