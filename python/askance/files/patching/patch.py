"""One cell to replace."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from ..errors import FileError, quoted


class Patch(NamedTuple):
    file_row: int
    column: str
    old: str | None
    text: str | None
    """The new cell where the file holds text, in the column's own format. None empties it."""
    value: Any
    """The new cell where the file holds values: a number, a time, a boolean, text or None."""
    approved: bool
    """By a person. Otherwise it only repairs the form of a text."""

    def refused(self, why: str) -> FileError:
        cell = f"row {self.file_row}, column {quoted(self.column)}"
        return FileError(f"Cannot write {quoted(self.text or '')} in {cell}: {why}.")

    def not_found(self) -> FileError:
        return self.refused("the cell is not where it was read. The file may have changed")


def by_row(patches: Iterable[Patch]) -> Iterator[tuple[int, list[Patch]]]:
    """Patches come in the order of their rows."""
    return ((row, list(own)) for row, own in groupby(patches, lambda patch: patch.file_row))
