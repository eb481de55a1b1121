"""The error that reading and writing raise, and the phrases its messages share with notes."""

from collections.abc import Iterable, Sequence
from itertools import islice

MAX_LISTED = 5
_LONGEST_QUOTE = 60


class FileError(ValueError):
    """A file cannot be read or written. The message is meant for the user as it stands."""


class NoRows(FileError):
    """The table is empty."""


def quoted(text: str) -> str:
    """The user's text, shortened and with control characters made visible."""
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def listed(noun: str, items: Sequence[str] | Sequence[int], total: int = 0) -> str:
    """For example "row 3", or "columns 'a', 'b', 'c', 'd', 'e' and 2 more". If `items` are only the
    first, `total` counts them all."""
    shown = (quoted(i) if isinstance(i, str) else str(i) for i in items)
    total = total or len(items)
    return f"{noun}{'s' if total > 1 else ''} {first_few(shown, total)}"


def first_few(phrases: Iterable[str], total: int) -> str:
    shown = list(islice(phrases, MAX_LISTED))
    return ", ".join(shown) + (f" and {total - len(shown)} more" if total > len(shown) else "")


def check_width(columns: int) -> None:
    """Readers call this before they hold a table's cells."""
    from .._core import MAX_COLUMNS

    if columns > MAX_COLUMNS:
        raise FileError(f"The table has more columns than the limit of {MAX_COLUMNS:,}.")


def first_line(error: BaseException) -> str:
    """A library's message without its advice to programmers."""
    return str(error).strip().partition("\n")[0]
