"""Sentences on what was read in a way that the user might not expect."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .._column_format import ColumnFormat
from .._core import Remarks, Trait
from ..files.errors import listed, quoted

NOUNS = {"number": "a number", "boolean": "true or false", "time": "a date"}


class Unreadable(NamedTuple):
    """A column's unreadable cells."""

    cells: int
    first_row: int
    first_text: str

    def note(self, name: str, column_format: ColumnFormat) -> str:
        unit = f" of {quoted(column_format.unit)}" if column_format.unit else ""
        more = f", like {self.cells - 1:,} more in that column" if self.cells > 1 else ""
        return (
            f"Row {self.first_row}, column {quoted(name)}: {quoted(self.first_text)} cannot be "
            f"read as {NOUNS[column_format.kind]}{unit}{more}."
        )


def missing_word_notes(remarks: Mapping[str, Remarks]) -> list[str]:
    if not (words := {name: found for name, r in remarks.items() if (found := r.missing_words)}):
        return []
    every = sorted(set().union(*words.values()))
    return [f"Read the {listed('value', every)} as missing in {listed('column', list(words))}."]


def format_notes(
    remarks: Mapping[str, Remarks],
    formats: Mapping[str, ColumnFormat],
    expected: Mapping[str, ColumnFormat],
    *,
    from_csv: bool,
) -> list[str]:
    columns = defaultdict(list)
    for name, seen in remarks.items():
        if not seen.has_text or (formats[name].kind == "category" and name in expected):
            continue
        if formats[name].kind == "number" and not from_csv:
            columns["Read the text in {} as numbers."].append(name)
        for sentence in _sentences(formats[name], seen):
            columns[sentence].append(name)
    return [text.replace("{}", listed("column", names)) for text, names in columns.items()]


def _sentences(known: ColumnFormat, seen: Remarks) -> Iterator[str]:
    """With {} for the columns."""
    traits = seen.first_rows
    if seen.mostly_digits:
        yield "Kept {} as text: the digits there look like codes, not quantities."
    if known.unit:
        yield f"Read {{}} as numbers, without the {known.unit!r}."
    if known.decimal == "," and Trait.mark in traits:
        yield "Read {} with a comma as the decimal mark."
    if Trait.thousands in traits:
        yield "Read {} with commas between thousands."
    if known.date_order and Trait.year_last in traits:
        yield f"Read the dates in {{}} in the order {known.date_order}."
    if known.layout == "zoned_date_time":
        yield "Converted {} to UTC, taking any time without an offset as UTC."
