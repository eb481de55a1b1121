"""What Askance tells its user while it works."""

import inspect
import warnings

from . import _core


class AskanceWarning(UserWarning):
    """Askance did something that you should know of, such as leaving a column out."""


def warn(message: str) -> None:
    """Points at the first caller outside this package."""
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
