"""Decides from the last rows of a CSV or a sheet where the table ends."""

import re
from collections.abc import Container, Sequence
from statistics import median_high

from .errors import listed
from .options import ReadOptions
from .shapes import JUDGED_COLUMNS, SAMPLE_ROWS, Rows, count_in, shapes_of, value_columns

_TOTAL_LABEL = re.compile(r"(?i)(?:(?:grand )?totals?|sum|summe|gesamt|totale|totaal):?")
# "Source: ...", "* Provisional", "1) Provisional", "(200 rows)", "# End"
_NOTE_START = re.compile(r"(?:\w[\w ]*: |[*#†‡©`]|\(?\w\) |\(\d+ \w|\[\w\] )")


def find_footer(
    tail: Rows, row_numbers: Sequence[int], ragged: Container[int], options: ReadOptions
) -> tuple[int, list[str]]:
    """How many rows at the end are notes or totals, and sentences that say so.

    `tail` has a sample of the last rows that are not empty, and `ragged` the numbers of those
    with too few or too many cells. A row that could be data stays.
    """
    if options.last_row is not None:
        return 0, []
    rows = [[cell.strip() for cell in row[:JUDGED_COLUMNS]] for row in tail]
    shapes = shapes_of(rows, options.missing)
    # Notes fill at most half of a long table's tail, and the rows above them show what data is.
    data = max(len(rows) - SAMPLE_ROWS // 2, len(rows) // 3, 1)
    valued = value_columns(shapes[:data])
    usual = median_high([len(s) - s.count(" ") for s in shapes[:data]] or [0])

    def is_note(i: int, set_off: bool) -> bool:
        filled = [c for c, cell in enumerate(rows[i]) if cell]
        text = rows[i][filled[0]] if filled else ""
        above = [row[filled[0]] for row in rows[:data] if filled and filled[0] < len(row)]
        sparse = row_numbers[i] in ragged or 2 * len(filled) <= usual
        if not filled or shapes[i][filled[0]] != "w" or text in above:
            return False
        if set_off and usual > 1:
            return sparse or (bool(valued) and not count_in("v", shapes[i], valued))
        marked = _NOTE_START.match(text) and not any(map(_NOTE_START.match, above))
        long = len(text) > 2 * max(map(len, above), default=0)
        prose = marked or (" " in text and usual > 1 and (filled[0] in valued or long))
        alone = len(filled) == 1 or (sparse and (marked or "v" not in shapes[i]))
        return bool(prose and alone)

    # From the bottom: single rows that read as notes, and sparse blocks under an empty row.
    end = len(rows)
    while end > data:
        gaps = (i for i in range(end - 1, data - 1, -1) if row_numbers[i] > row_numbers[i - 1] + 1)
        block = range(next(gaps, end), end)
        if block and all(is_note(i, True) and not _is_total(rows[: i + 1]) for i in block):
            end = block.start
        elif is_note(end - 1, False):
            end -= 1
        else:
            break
    notes = []
    if texts := [" ".join(filter(None, row)) for row in rows[end:]]:
        notes.append(f"Skipped the {listed('note', texts)} under the table; see --last-row.")
    if end > 2 and _is_total(rows[:end]):
        end -= 1
        notes.insert(0, f"Skipped row {row_numbers[end]}, which holds totals.")
    return len(rows) - end, notes


def _is_total(rows: Rows) -> bool:
    """Whether the last row has a label such as "Total" that no other has, and then only numbers."""
    (column, label), *sums = [(c, cell) for c, cell in enumerate(rows[-1]) if cell] or [(0, "")]
    return bool(
        _TOTAL_LABEL.fullmatch(label)
        and not any(_TOTAL_LABEL.fullmatch("".join(r[column : column + 1])) for r in rows[:-1])
        and sums
        and all(re.search(r"\d", cell) for _, cell in sums)
    )
