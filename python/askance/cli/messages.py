"""Notes and warnings, as plain lines on standard error."""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..files.display import printable


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


@contextmanager
def counting(verb: str) -> Iterator[Callable[[int], None]]:
    """On a terminal, a running count of rows, once the work has lasted a second."""
    show_at, shown = time.monotonic() + 1, ""

    def count(rows: int) -> None:
        nonlocal shown
        if time.monotonic() > show_at and sys.stderr.isatty():
            shown = f"{verb} {rows:,} rows".ljust(len(shown))
            print(shown, end="\r", file=sys.stderr, flush=True)

    try:
        yield count
    finally:
        if shown:
            print(" " * len(shown), end="\r", file=sys.stderr)


def show_warnings_as_notes() -> None:
    """Each is shown once, however many fits raise it. Call within `warnings.catch_warnings`."""
    from .. import AskanceWarning

    shown: set[str] = set()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        text = str(message)
        if text not in shown:
            shown.add(text)
            note(f"{text[:1].upper()}{text[1:].removesuffix('.')}.")

    warnings.simplefilter("always", AskanceWarning)
    warnings.showwarning = show
