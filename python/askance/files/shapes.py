"""Rows of text as one letter for each cell, from which a table's edges are judged."""

from collections.abc import Sequence

from .._core import spells_missing, spells_value

SAMPLE_ROWS = 100

Rows = Sequence[Sequence[str]]


def shapes_of(rows: Rows, missing: Sequence[str]) -> list[str]:
    """v for a value, w for a word, g for a missing word, and a space for an empty cell."""
    given = {word.strip().lower() for word in missing}

    def letter(cell: str) -> str:
        if spells_missing(cell) or (given and cell.lower() in given):
            return "g" if cell else " "
        return "v" if spells_value(cell) else "w"

    return ["".join(map(letter, row)) for row in rows]


def value_columns(shapes: Sequence[str]) -> list[int]:
    """The columns that hold numbers, times or booleans."""
    width = max(map(len, shapes), default=0)
    columns = zip(*(shape.ljust(width) for shape in shapes), strict=True)
    return [index for index, column in enumerate(columns) if column.count("v") > column.count("w")]


def count_in(letter: str, shape: str, columns: Sequence[int]) -> int:
    return sum(shape[column : column + 1] == letter for column in columns)
