"""Finds and writes the cells in the XML of an xlsx sheet (ECMA-376, part 1, section 18.3).

A parser would not give back the bytes that it read, and Excel needs each prefix as it was.
"""

import datetime
import re
from collections.abc import Container, Iterator
from typing import NamedTuple
from xml.sax.saxutils import escape

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from ..cells import value_text
from ..workbook_writing import FIRST_SAFE_DAY
from .patch import Patch

_DAY = datetime.timedelta(days=1)
# Serial dates count a 29 February 1900 that never was.
_EPOCH_1900 = datetime.datetime(1899, 12, 30)
_EPOCH_1904 = datetime.datetime(1904, 1, 1)
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d*[1-9])?")
# XML cannot hold a control character, so it is written as _x0008_, and so is what looks like that.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Element(NamedTuple):
    start: int
    end: int
    prefix: bytes
    attributes: bytes
    content: bytes

    def get(self, name: str) -> str | None:
        found = re.search(rb"""\s%b\s*=\s*(["'])(.*?)\1""" % name.encode(), self.attributes)
        return found[2].decode() if found else None

    def has(self, tag: str) -> bool:
        return next(elements(self.content, tag), None) is not None


def elements(xml: bytes, tag: str, start: int = 0, end: int | None = None) -> Iterator[Element]:
    """Those of one tag, which must not nest."""
    opening = re.compile(rb"<((?:\w+:)?)%b(\s[^>]*?)?(/?)>" % tag.encode())
    while found := opening.search(xml, start, len(xml) if end is None else end):
        closing = b"" if found[3] else b"</%b%b>" % (found[1], tag.encode())
        stop = xml.index(closing, found.end())
        start = stop + len(closing)
        yield Element(found.start(), start, found[1], found[2] or b"", xml[found.end() : stop])


def rows_of(xml: bytes, wanted: Container[int]) -> dict[int, tuple[Element, dict[int, Element]]]:
    """By number from 1, each with its cells by column from 0. Either may leave out its place."""
    rows, number = {}, 0
    for row in elements(xml, "row"):
        if (number := int(row.get("r") or number + 1)) not in wanted:
            continue
        cells, column = {}, -1
        for cell in elements(xml, "c", row.start, row.end):
            column = xl_cell_to_rowcol(place)[1] if (place := cell.get("r")) else column + 1
            cells[column] = cell
        rows[number] = row, cells
    return rows


def formula_ranges(xml: bytes) -> Iterator[tuple[range, range]]:
    """The rows and the columns that an array formula fills, whose other cells hold only values."""
    for formula in elements(xml, "f") if b"array" in xml or b"dataTable" in xml else ():
        if formula.get("t") in ("array", "dataTable") and (corners := formula.get("ref")):
            first, *_, last = (xl_cell_to_rowcol(corner) for corner in corners.split(":") * 2)
            yield range(first[0] + 1, last[0] + 2), range(first[1], last[1] + 1)


def written_cell(
    patch: Patch, column: int, like: Element, *, as_value: bool, date_1904: bool
) -> bytes:
    """With the style of `like`, which is the old cell or one near it."""
    value = patch.value if as_value else patch.text
    if as_value and isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value):
        value = float(value)
    p = like.prefix.decode()
    if value is None:
        kind, content = "", ""
    elif isinstance(value, str):
        text = escape(_NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value))
        kind, content = "inlineStr", f'<{p}is><{p}t xml:space="preserve">{text}</{p}t></{p}is>'
    else:
        kind = "b" if isinstance(value, bool) else ""
        content = f"<{p}v>{value_text(_serial(patch, value, date_1904))}</{p}v>"
    place = xl_rowcol_to_cell(patch.file_row - 1, column)
    given = {"r": place, "s": like.get("s"), "t": kind}
    attributes = "".join(f' {name}="{text}"' for name, text in given.items() if text)
    return f"<{p}c{attributes}>{content}</{p}c>".encode()


def _serial(patch: Patch, value: object, date_1904: bool) -> float:
    match value:
        case datetime.datetime():
            moment = value.replace(tzinfo=None)
            if moment.date() < (_EPOCH_1904.date() if date_1904 else FIRST_SAFE_DAY):
                raise patch.refused("a sheet has no date so early")
            return (moment - (_EPOCH_1904 if date_1904 else _EPOCH_1900)) / _DAY
        case datetime.date():
            return _serial(patch, datetime.datetime.combine(value, datetime.time()), date_1904)
        case datetime.time():
            return (datetime.datetime.combine(_EPOCH_1904, value) - _EPOCH_1904) / _DAY
        case datetime.timedelta():
            return value / _DAY
        case int() | float() if float(value) == value:
            return float(value)
    raise patch.refused("a sheet would round it")
