"""The error that reading and writing raise, and the phrases its messages share with notes."""

from collections.abc import Sequence

_MAX_LISTED = 5
_LONGEST_QUOTE = 60


class FileError(ValueError):
    """A file cannot be read or written. The message is meant for the user as it stands."""


def quoted(text: str) -> str:
    """The user's text, shortened and with control characters made visible."""
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def listed(noun: str, items: Sequence[str] | Sequence[int]) -> str:
    """For example "row 3", or "columns 'a', 'b', 'c', 'd', 'e' and 2 more"."""
    shown = [quoted(i) if isinstance(i, str) else str(i) for i in items[:_MAX_LISTED]]
    more = f" and {len(items) - _MAX_LISTED} more" if len(items) > _MAX_LISTED else ""
    return f"{noun}{'s' if len(items) > 1 else ''} {', '.join(shown)}{more}"


def first_line(error: BaseException) -> str:
    """A library's message without its advice to programmers."""
    return str(error).strip().partition("\n")[0]
