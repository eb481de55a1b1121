"""Decides from the top rows of a CSV or a sheet where the table starts and what its header is."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median_high

from .._core import spells_missing, spells_value
from .errors import FileError, listed, quoted
from .options import ReadOptions

SAMPLE_ROWS = 100
_MAX_TITLE_ROWS = 30
_YEARS = range(1900, 2100)

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    header: Sequence[str] | None
    body_start: int  # the index of the first row of data
    width: int
    notes: list[str]


def decide_layout(top: Rows, options: ReadOptions, known_names: Collection[str]) -> Layout:
    rows = [[cell.strip() for cell in row] for row in top]
    shapes = _shapes(rows, options.missing)
    occupied = [i for i in range(options.skip_rows or 0, len(rows)) if any(rows[i])]
    if not occupied:
        raise FileError("There are no rows" + (" after --skip-rows." if options.skip_rows else "."))
    valued = _value_columns([shapes[i] for i in occupied[1:] or occupied])
    start = occupied[0]
    if options.skip_rows is None:
        start = _table_start(shapes, occupied, valued)
    titles = [" ".join(filter(None, rows[i])) for i in occupied if i < start]
    notes = [f"Skipped the title {listed('row', titles)}; see --skip-rows."] if titles else []

    below = [i for i in occupied if i > start]
    has_header = options.header
    if has_header is None:
        named = any(cell in known_names for cell in rows[start])
        has_header = named or _is_header(start, rows, shapes[start], below, valued)
    if not has_header:
        notes.append("Found no header, so the columns are column_1, column_2...; see --header.")
        return Layout(None, start, len(rows[start]), notes)
    if options.header is None and "v" in shapes[start]:
        notes.append(f"Took row {start + 1} as the header though it has numbers; see --no-header.")
    body_start = start + 1
    if len(below) > 1 and _is_units_row(shapes[below[0]], valued):
        body_start = below[0] + 1
        units = quoted(" ".join(filter(None, rows[below[0]])))
        notes.append(f"Skipped row {body_start}, which continues the header: {units}.")
    return Layout(rows[start], body_start, len(rows[start]), notes)


def _shapes(rows: Rows, missing: Sequence[str]) -> list[str]:
    """A letter for each cell: v for a value, w for a word, g for a missing word, space for none."""
    given = {word.strip().lower() for word in missing}

    def letter(cell: str) -> str:
        if spells_missing(cell) or (given and cell.lower() in given):
            return "g" if cell else " "
        return "v" if spells_value(cell) else "w"

    return ["".join(map(letter, row)) for row in rows]


def _value_columns(shapes: Sequence[str]) -> list[int]:
    """The columns that hold numbers, times or booleans, judged well below any titles."""
    lower = shapes[len(shapes) // 2 :]
    columns = (_letters(lower, index) for index in range(max(map(len, lower))))
    return [
        index for index, letters in enumerate(columns) if letters.count("v") > letters.count("w")
    ]


def _letters(shapes: Sequence[str], column: int) -> str:
    return "".join(shape[column : column + 1] for shape in shapes)


def _count(letter: str, shape: str, columns: Sequence[int]) -> int:
    return sum(shape[column : column + 1] == letter for column in columns)


def _filled(shape: str) -> int:
    # pandas leaves the name of the index blank, and that header is still a full row.
    return len(shape) if re.fullmatch(" w+", shape) else len(shape) - shape.count(" ")


def _table_start(shapes: Sequence[str], occupied: Sequence[int], valued: Sequence[int]) -> int:
    filled = {i: _filled(shapes[i]) for i in occupied}
    usual = median_high(filled[i] for i in occupied[len(occupied) // 2 :])
    # The header is a full row of words, under narrower rows or a set-off block of "key, value".
    header, widest_above = None, 0
    for i in occupied[:_MAX_TITLE_ROWS]:
        if "v" not in shapes[i] and _count("w", shapes[i], valued) and filled[i] >= usual:
            set_off = widest_above <= 2 and i - 1 not in filled
            if set_off or (header is None and widest_above < filled[i]):
                header = i
        widest_above = max(widest_above, filled[i])
    if header is not None:
        return header
    start = next(i for i in occupied if 2 * filled[i] > usual)
    # A sparse row that touches the table, and is no lone word in the first cell, belongs to it.
    while start - 1 in filled and len(shapes[start - 1]) == len(shapes[start]):
        if (re.fullmatch("w *", shapes[start - 1]) and 0 in valued) or "v" not in shapes[start]:
            break
        start -= 1
    return start


def _is_header(
    index: int, rows: Rows, shape: str, below: Sequence[int], valued: Sequence[int]
) -> bool:
    row = rows[index]
    words, values = _count("w", shape, valued), _count("v", shape, valued)
    if not valued:
        # Among categories alone, a name is a word that its own column does not repeat.
        repeated = sum(any(cell in rows[i][c : c + 1] for i in below) for c, cell in enumerate(row))
        return 2 * repeated <= len(row)
    if words >= values:
        # Names such as "na" (sodium) look like missing values, so a row of those is a header too.
        return words > 0 or "w" in shape or " " not in shape
    numbers = [row[c] for c in valued if shape[c : c + 1] == "v"]
    first = int(numbers[0]) if numbers[0].isdecimal() and len(numbers[0]) <= 4 else -1
    counts_up = len(numbers) > 1 and numbers == [str(first + i) for i in range(len(numbers))]
    if counts_up and first in _YEARS:
        return True
    if counts_up and first == 0 and len(numbers) > 2:
        # pandas names unnamed columns 0, 1, 2...; above whole numbers that could also be data.
        if any("." in cell for i in below for cell in rows[i]):
            return True
    elif words == 0:
        return False
    raise FileError(
        f"Row {index + 1} ({quoted(' '.join(row))}) could be the header or data. "
        "Pass --header or --no-header."
    )


def _is_units_row(shape: str, valued: Sequence[int]) -> bool:
    words, blanks = _count("w", shape, valued), _count("g", shape, valued)
    # A single word is more likely an unreadable cell, unless dashes stand for the other units.
    return "v" not in shape and (words >= 2 or (words == shape.count("w") == 1 and blanks >= 2))
