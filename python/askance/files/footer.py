"""Decides from the last rows of a CSV or a sheet where the table ends."""

import math
import re
from collections.abc import Container, Sequence
from itertools import takewhile
from statistics import median_high

from .._core import numbers_of
from .errors import listed
from .options import ReadOptions
from .shapes import JUDGED_COLUMNS, SAMPLE_ROWS, Rows, count_in, kinds_of, shapes_of, value_columns

_TOTAL_LABEL = re.compile(r"(?i)(?:(?:grand )?totals?|sum|summe|gesamt|totale|totaal):?")
# "Source: ...", "* Provisional", "1) Provisional", "(200 rows)", "# End"
_NOTE_START = re.compile(
    r"(?i)(?:sources?|notes?|quelle|fuente|fonte|bron): |[*†‡©`]|#(?!\d)|\(?\w\) |\(\d+ \w|\[\w\] "
)
# "Exported by: ...", but also a film's title, so it counts only in a row that stands apart.
_LABELLED = re.compile(r"\w[\w ]*: ")
_ROUNDED_SUM = 0.01  # a total of rounded figures is seldom exact


def find_footer(
    tail: Rows, row_numbers: Sequence[int], ragged: Container[int], options: ReadOptions
) -> tuple[int, list[str]]:
    """How many rows at the end are notes or totals, and sentences that say so.

    `tail` has a sample of the last rows that are not empty, and `ragged` the numbers of those
    that do not fit the columns. A row that could be data stays.
    """
    if options.last_row is not None:
        return 0, []
    rows = [[cell.strip() for cell in row[:JUDGED_COLUMNS]] for row in tail]
    shapes = shapes_of(kinds_of(rows, options.missing))
    # Notes fill at most half of a long table's tail, and the rows above them show what data is.
    data = max(len(rows) - SAMPLE_ROWS // 2, len(rows) // 3, 1)
    valued = value_columns(shapes[:data])
    usual = median_high([len(s) - s.count(" ") for s in shapes[:data]] or [0])
    margin = min((len(s) - len(s.lstrip()) for s in shapes[:data]), default=0)

    def is_set_off(i: int) -> bool:
        return row_numbers[i] > row_numbers[i - 1] + 1

    def is_sparse(i: int) -> bool:
        cells = len(shapes[i]) - shapes[i].count(" ")
        return row_numbers[i] in ragged or 2 * cells <= usual or cells == 1

    def could_be_note(i: int) -> bool:
        without_values = bool(valued) and not count_in("v", shapes[i], valued)
        return (is_sparse(i) or without_values) and shapes[i].lstrip().startswith("w")

    def cannot_be_data(i: int) -> bool:
        """A word alone in its row is data, unless it is marked or stands where no word can."""
        filled = [c for c, cell in enumerate(rows[i]) if cell]
        text, misfit = rows[i][filled[0]], row_numbers[i] in ragged
        above = [row[filled[0]] for row in rows[:data] if filled[0] < len(row)]
        set_off = is_set_off(i)
        # A full row of words under one that touches the table is more of the table.
        if text in above or not (set_off or all(map(is_sparse, range(i, len(rows))))):
            return False
        marks = (_NOTE_START, _LABELLED) if misfit or set_off else (_NOTE_START,)
        if any(mark.match(text) and not any(map(mark.match, above)) for mark in marks):
            return is_sparse(i)
        if misfit and set_off:
            return True
        # A short row that touches the table may be what is left of a file that was cut short.
        long = len(text) > 2 * max(map(len, above), default=0)
        prose = (
            " " in text
            and usual > 1
            and ((filled[0] == margin and margin in valued) or (misfit and long))
        )
        return prose and (len(filled) == 1 or (misfit and "v" not in shapes[i]))

    last = list(takewhile(could_be_note, range(len(rows) - 1, data - 1, -1)))
    # In a table of one column every row is a lone word, so a note vouches for no other.
    starts = (filter if usual > 1 else takewhile)(cannot_be_data, last)
    end = min(starts, default=len(rows))
    notes = []
    if texts := [" ".join(filter(None, row)) for row in rows[end:]]:
        notes.append(f"Skipped the {listed('note', texts)} under the table; see --last-row.")
    if end > 2 and _is_total(rows[:end]):
        end -= 1
        notes.insert(0, f"Skipped row {row_numbers[end]}, which holds totals.")
    return len(rows) - end, notes


def _is_total(rows: Rows) -> bool:
    """Whether the last row has a label such as "Total" that no other has, and then only numbers, of
    which one could be its column's sum. A firm may be called Total too."""
    (column, label), *sums = [(c, cell) for c, cell in enumerate(rows[-1]) if cell] or [(0, "")]
    return bool(
        _TOTAL_LABEL.fullmatch(label)
        and not any(_TOTAL_LABEL.fullmatch("".join(r[column : column + 1])) for r in rows[:-1])
        and all(re.search(r"\d", cell) for _, cell in sums)
        and any(_could_be_sum(["".join(row[c : c + 1]) for row in rows]) for c, _ in sums)
    )


def _could_be_sum(cells: list[str]) -> bool:
    """Of the cells above the last, and perhaps of others that are out of view."""
    *above, total = numbers_of(cells)
    above = [number for number in above if not math.isnan(number)]
    largest = max(map(abs, above), default=0)
    return abs(total) > largest or math.isclose(total, sum(above), rel_tol=_ROUNDED_SUM)
