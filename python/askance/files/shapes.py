"""Rows of text as one letter for each cell, from which a table's edges are judged."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from .._core import shape_of

SAMPLE_ROWS = 100
# A wider table shows as much of its layout in fewer rows.
_SAMPLE_WIDTH, _MIN_SAMPLE_ROWS = 100, 20
JUDGED_COLUMNS = 1000
"""A table's edges are judged by so many of its first columns."""

Row = TypeVar("Row")
Rows = Sequence[Sequence[str]]


def sample_size(width: int) -> int:
    return min(max(SAMPLE_ROWS * _SAMPLE_WIDTH // max(width, 1), _MIN_SAMPLE_ROWS), SAMPLE_ROWS)


def sampled(rows: Iterable[Row], width_of: Callable[[Row], int]) -> Iterator[Row]:
    """The first rows. Narrow ones, such as titles, use up less of the sample."""
    left = SAMPLE_ROWS
    for row in rows:
        yield row
        if (left := left - SAMPLE_ROWS // sample_size(width_of(row))) <= 0:
            return


def kinds_of(rows: Rows, missing: Sequence[str]) -> list[str]:
    """t for a date, v for another value, w for a word, g for a missing word, and a space for an
    empty cell."""
    return [shape_of(row, missing) for row in rows]


def shapes_of(kinds: Iterable[str]) -> list[str]:
    """With v for a date too."""
    return [row.replace("t", "v") for row in kinds]


def value_columns(shapes: Sequence[str]) -> list[int]:
    """The columns that hold numbers, times or booleans."""
    width = max(map(len, shapes), default=0)
    columns = zip(*(shape.ljust(width) for shape in shapes), strict=True)
    return [index for index, column in enumerate(columns) if column.count("v") > column.count("w")]


def count_in(letter: str, shape: str, columns: Sequence[int]) -> int:
    return sum(shape[column : column + 1] == letter for column in columns)
