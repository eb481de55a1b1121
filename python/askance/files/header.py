"""Decides from the top rows of a CSV or a sheet where the table starts and what its header is."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median_high

from .errors import FileError, listed, quoted
from .names import stacked_labels
from .options import ReadOptions
from .shapes import JUDGED_COLUMNS, Rows, count_in, shapes_of, value_columns

_MAX_TITLE_ROWS = 30
_MAX_HEADER_ROWS = 4
_YEARS = range(1900, 2100)
# A column whose levels stand in this many rows each, on average, has shown all its usual ones.
_ROWS_PER_LEVEL = 8


@dataclass(frozen=True)
class Header:
    labels: Sequence[str] | None
    body_start: int  # the index of the first row of data
    width: int
    notes: list[str]


def find_header(top: Rows, options: ReadOptions, known_names: Collection[str]) -> Header:
    rows = [[cell.strip() for cell in row[:JUDGED_COLUMNS]] for row in top[: options.last_row]]
    shapes = shapes_of(rows, options.missing)
    occupied = [i for i in range(options.skip_rows or 0, len(rows)) if any(map(str.strip, top[i]))]
    if not occupied:
        raise FileError("There are no rows" + (" after --skip-rows." if options.skip_rows else "."))
    lower = occupied[(len(occupied) + 1) // 2 :] or occupied  # well below any titles
    valued = value_columns([shapes[i] for i in lower])
    start = occupied[0]
    if options.skip_rows is None:
        start = _table_start(shapes, occupied, valued)
    below = [i for i in occupied if i > start]
    has_header = bool(options.header_rows) or options.header
    if has_header is None:
        named = any(cell in known_names for cell in rows[start])
        has_header = named or _is_header(start, rows, shapes[start], below, valued)

    stack, labels, notes = [start], None, []
    if has_header:
        # Labels of groups of columns touch the header, and are more than a title in the corner.
        while stack[0] - 1 in occupied and any(rows[stack[0] - 1][1:]):
            stack.insert(0, stack[0] - 1)
        while len(stack) < _MAX_HEADER_ROWS and len(below) > 1:
            if not _continues_header(rows, shapes[below[0]], below, valued):
                break
            stack.append(below.pop(0))
        if options.header_rows:
            stack = [i for i in occupied if i >= stack[0]][: options.header_rows]
            start = min(start, stack[-1])
        labels = stacked_labels(
            [[cell.strip() for cell in top[i]] for i in stack], stack.index(start)
        )
    joined = labels is not None and labels != [cell.strip() for cell in top[start]]
    if titles := [_text(rows[i]) for i in occupied if i < (stack[0] if joined else start)]:
        notes.append(f"Skipped the title {listed('row', titles)}; see --skip-rows.")
    if labels is None:
        notes.append("Found no header, so the columns are column_1, column_2...; see --header.")
        return Header(None, start, len(top[start]), notes)
    if joined:
        notes.append(f"Joined {listed('row', [i + 1 for i in stack])} into one header.")
    for i in stack[stack.index(start) + 1 :] if not joined else ():
        text = quoted(_text(rows[i]))
        notes.append(f"Skipped row {i + 1}, which continues the header: {text}; see --header-rows.")
    if options.header is None and not options.header_rows and "v" in shapes[start]:
        notes.append(f"Took row {start + 1} as the header though it has numbers; see --no-header.")
    return Header(labels, stack[-1] + 1, len(labels), notes)


def _text(row: Sequence[str]) -> str:
    return " ".join(filter(None, row))


def _filled(shape: str) -> int:
    # pandas leaves the name of the index blank, and that header is still a full row.
    return len(shape) if re.fullmatch(" w+", shape) else len(shape) - shape.count(" ")


def _table_start(shapes: Sequence[str], occupied: Sequence[int], valued: Sequence[int]) -> int:
    filled = {i: _filled(shapes[i]) for i in occupied}
    usual = median_high(filled[i] for i in occupied[len(occupied) // 2 :])
    # The header is a full row of words, under narrower rows or a set-off block of "key, value".
    header, widest_above = None, 0
    for i in occupied[:_MAX_TITLE_ROWS]:
        if "v" not in shapes[i] and count_in("w", shapes[i], valued) and filled[i] >= usual:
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
    words, values = count_in("w", shape, valued), count_in("v", shape, valued)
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


def _continues_header(rows: Rows, shape: str, below: Sequence[int], valued: Sequence[int]) -> bool:
    """Whether the first row of `below` holds units, questions or the lower names of a header."""
    if "v" in shape:
        return False
    words = count_in("w", shape, valued)
    # A single word is more likely an unreadable cell, unless the row holds nothing else.
    if words >= 2 or (words == shape.count("w") == 1 and len(valued) >= 3):
        return True
    # Or unless the row is out of place in the columns of few levels too.
    foreign = []
    for column, cell in enumerate(rows[below[0]]):
        levels = {level for i in below[1:] for level in rows[i][column : column + 1]} - {""}
        if column not in valued and 0 < len(levels) * _ROWS_PER_LEVEL < len(below) and cell:
            foreign.append(cell not in levels)
    return all(foreign) and words + len(foreign) >= 2
