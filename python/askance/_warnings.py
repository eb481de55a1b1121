"""What Askance tells its user while it works."""

import inspect
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec, TypeVar

from . import _core

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_notes: ContextVar[dict[str, None]] = ContextVar("notes")


class AskanceWarning(UserWarning):
    """Askance did something that you should know of, such as leaving a column out."""


def keeps_notes(command: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """While the command runs, its warnings are also kept for `notes_so_far`. Nobody reads the
    standard error of an unattended run, and Python's filters hide a warning that repeats."""

    @wraps(command)
    def keeping(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        outer = _notes.set(_notes.get({}))
        try:
            return command(*arguments, **keywords)
        finally:
            _notes.reset(outer)

    return keeping


def notes_so_far() -> list[str]:
    return list(map(as_sentence, _notes.get({})))


def as_sentence(message: str) -> str:
    return message if message.endswith(".") else f"{message[:1].upper()}{message[1:]}."


def warn(message: str) -> None:
    """Points at the first caller outside this package."""
    _notes.get({})[message] = None
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, AskanceWarning, stacklevel=level)


def warn_of_missing_targets(count: int) -> None:
    if count:
        warn(f"{count} rows have no target and were left out")


def warn_of_unreadable_cells(table: _core.Table) -> None:
    """Those that the engine has met in the table so far."""
    for cells in table.unreadable_cells():
        more = f", like {cells.count - 1:,} more of that column" if cells.count > 1 else ""
        warn(
            f"row {cells.first_row + 1} (index {cells.first_row}) of column {cells.column!r} is "
            f"{cells.first_text[:60]!r}, which cannot be read and counts as missing{more}"
        )
