"""Notes and warnings, as plain lines on standard error."""

import sys
import warnings

from ..files.display import printable


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def show_warnings_as_notes() -> None:
    """Each is shown once, however many fits raise it. Call within `warnings.catch_warnings`."""
    from .._warnings import AskanceWarning, as_sentence

    shown: set[str] = set()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        text = str(message)
        if text not in shown:
            shown.add(text)
            note(as_sentence(text))

    warnings.simplefilter("always", AskanceWarning)
    warnings.showwarning = show
