"""Decides from the top rows of a CSV or a sheet where the table starts and what its header is."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from statistics import median_high

from .errors import FileError, listed, quoted
from .names import stacked_labels
from .options import ReadOptions
from .shapes import JUDGED_COLUMNS, Rows, count_in, kinds_of, shapes_of, value_columns

_MAX_TITLE_ROWS = 30
_MAX_HEADER_ROWS = 4
_YEARS = range(1900, 2100)
# What a header's lower row says of a column, and a row of data does not: a question, a tag such as
# {"id": "q1"}, or above numbers a unit. Any other word may be a placeholder, as TBC is.
_QUESTION_OR_TAG = re.compile(r"(?=.*\?$)(?:.+\s|[A-Z][a-z]).+\?|\{.*\}")
_UNIT = re.compile(
    r"""(?x) [(\[]? (?:
        [^\s\d]*[$€£¥%‰°µ²³][^\s\d]* | (?:
            [kcmMG]?(?:g|m|s|[lL]|B|J|N|V|W|Wh|Hz|Pa|mol)
            | h|hPa|min|t|K|ha|ft|in|lbs?|oz|mph|ppm|dB|pcs
            | (?:second|minute|hour|day|week|month|year)s? | USD|EUR|GBP|CHF|JPY|CNY|UTC
        )(?:/\S+)?
    ) [)\]]?"""
)


@dataclass(frozen=True)
class Header:
    labels: Sequence[str] | None
    body_start: int  # the index of the first row of data
    width: int
    notes: list[str]


def find_header(top: Rows, options: ReadOptions, known_names: Collection[str]) -> Header:
    rows = [[cell.strip() for cell in row[:JUDGED_COLUMNS]] for row in top[: options.last_row]]
    kinds = kinds_of(rows, options.missing)
    shapes = shapes_of(kinds)
    occupied = [i for i in range(options.skip_rows or 0, len(rows)) if any(map(str.strip, top[i]))]
    if not occupied:
        raise FileError("There are no rows" + (" after --skip-rows." if options.skip_rows else "."))
    lower = occupied[(len(occupied) + 1) // 2 :] or occupied  # well below any titles
    valued = value_columns([shapes[i] for i in lower])
    start = occupied[0]
    if options.skip_rows is None:
        start = _table_start(shapes, occupied, valued, kinds)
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
        stack += _lower_rows(rows, shapes, start, below, valued)[
            : max(_MAX_HEADER_ROWS - len(stack), 0)
        ]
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
    first = next((i for i in below if i > stack[-1]), start)
    wordy = "v" not in shapes[first] and count_in("w", shapes[first], valued) > 1
    if wordy and first != start and not options.header_rows:
        notes.append(f"Took row {first + 1} as data though it has only words; see --header-rows.")
    return Header(labels, stack[-1] + 1, len(labels), notes)


def _text(row: Sequence[str]) -> str:
    return " ".join(filter(None, row))


def _filled(shape: str) -> int:
    # pandas leaves the name of the index blank, and that header is still a full row.
    return len(shape) if re.fullmatch(" w+", shape) else len(shape) - shape.count(" ")


def _table_start(
    shapes: Sequence[str], occupied: Sequence[int], valued: Sequence[int], kinds: Sequence[str]
) -> int:
    filled = {i: _filled(shapes[i]) for i in occupied}
    usual = median_high(filled[i] for i in occupied[len(occupied) // 2 :])

    def count(column: int, letter: str) -> int:
        return sum(kinds[i][column : column + 1] == letter for i in occupied)

    typical = {c: "t" if count(c, "t") > count(c, "v") else "v" for c in valued}

    def under_data(row: int, gaps: str) -> bool:
        """Whether the rows above it, but for a header, mostly have data's values or `gaps`."""
        above = [kinds[i].ljust(len(kinds[row])) for i in occupied[1:] if i < row]
        alike = sum(any(s[c : c + 1] in (typical[c], *gaps) for c in valued) for s in above)
        return alike > 0 and 2 * alike >= len(above)

    # The header is a full row of words, under narrower rows or a set-off block of "key, value".
    header, widest_above = None, 0
    for i in occupied[:_MAX_TITLE_ROWS]:
        if "v" not in shapes[i] and count_in("w", shapes[i], valued) and filled[i] >= usual:
            gaps = "" if header is None else "g "  # without a header above, they are titles
            set_off = widest_above <= 2 and i - 1 not in filled and not under_data(i, gaps)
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


def _lower_rows(
    rows: Rows, shapes: Sequence[str], start: int, below: Sequence[int], valued: Sequence[int]
) -> list[int]:
    """The rows under the names that belong to the header, down to the last that cannot be data."""
    wordy = list(takewhile(lambda i: "v" not in shapes[i], below[:-1][: _MAX_HEADER_ROWS - 1]))
    data = [rows[i] for i in below[len(wordy) :]]

    def is_annotation(cell: str, column: int) -> bool:
        if not _QUESTION_OR_TAG.fullmatch(cell):
            return column in valued and bool(_UNIT.fullmatch(cell))
        alike = (_QUESTION_OR_TAG.fullmatch("".join(row[column : column + 1])) for row in data)
        return 2 * sum(map(bool, alike)) < len(data)

    def annotates(i: int) -> bool:
        words = [c for c, letter in enumerate(shapes[i]) if letter == "w"]
        return 2 * sum(is_annotation(rows[i][c], c) for c in words) > len(words)

    def completes(i: int) -> bool:
        return (
            i == start + 1 and bool(valued) and _tells_columns_apart(rows[start], rows[i], valued)
        )

    while wordy and not (annotates(wordy[-1]) or completes(wordy[-1])):
        wordy.pop()
    return wordy


def _tells_columns_apart(names: Sequence[str], lower: Sequence[str], valued: Sequence[int]) -> bool:
    """Whether it has different words under one name, which is merged or repeated above them, and
    no text of its own under another, as a row of data would."""
    spread: Iterable[str] = accumulate(names, lambda left, name: name or left)
    pairs = {c: pair for c, pair in enumerate(zip(spread, lower, strict=False)) if all(pair)}
    uses = Counter(name for name, _ in pairs.values())
    own_text = (
        c not in valued and uses[name] == 1 and word != name for c, (name, word) in pairs.items()
    )
    return len(uses) < len(pairs) == len(set(pairs.values())) and not any(own_text)
