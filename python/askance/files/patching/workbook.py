"""Patches one sheet of an xlsx workbook. Every other part of the archive stays as it is."""

import copy
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import IO
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook

from ..errors import FileError
from ..source import Layout
from .patch import Patch
from .sheet_xml import Element, elements, formula_ranges, rows_of, written_cell

# A cell that the sheet lacks takes its style from the nearest in its column.
_STYLE_ROWS = 10
_STALE_RESULTS = (
    "The copy's formulas keep their old results until they are recalculated. It asks Excel to do "
    "so on opening. In LibreOffice, press Ctrl+Shift+F9."
)
_OR_CONVERT = "Save it as .xlsx first, or ask for a .csv or .parquet copy of the table alone."


class Workbook:
    def __init__(self, file: IO[bytes], layout: Layout) -> None:
        self._file, self._layout = file, layout
        try:
            self._archive = zipfile.ZipFile(file)
            self._book_part = self._related("", "officeDocument")[0][1]
            self._book = ElementTree.fromstring(self._archive.read(self._book_part))
        except (zipfile.BadZipFile, LookupError, ElementTree.ParseError) as error:
            raise FileError(
                "Only xlsx can be patched, so a copy of this workbook would lose its other sheets, "
                f"formulas and formats. {_OR_CONVERT}"
            ) from error

    def require_ending(self, ending: str) -> None:
        if ending == ".xlsx" and b"macroEnabled.main" in self._archive.read("[Content_Types].xml"):
            raise FileError("An .xlsx cannot keep this workbook's macros. Name the copy .xlsm.")

    def obstacles(self, patches: Sequence[Patch]) -> dict[Patch, str]:
        rows, found = rows_of(self._xml, {patch.file_row for patch in patches}), {}
        filled = list(formula_ranges(self._xml))
        for patch in patches:
            column = self._layout.positions[patch.column]
            cell = rows[patch.file_row][1].get(column)
            spilt = any(patch.file_row in down and column in across for down, across in filled)
            if spilt or (cell and cell.has("f")):
                found[patch] = "a formula"
            elif cell and self._is_rich(cell):
                found[patch] = "text in several formats"
        return found

    def write(self, patches: Sequence[Patch], out: IO[bytes]) -> list[str]:
        """Returns notes."""
        pieces, done = [], 0
        for start, end, cell in sorted(self._edits(patches), key=lambda edit: edit[:2]):
            pieces += [self._xml[done:start], cell]
            done = end
        parts = {self._sheet_part: b"".join([*pieces, self._xml[done:]])}
        sheets = (
            self._archive.read(part) for _, part in self._related(self._book_part, "worksheet")
        )
        if has_formulas := any(next(elements(sheet, "f"), None) for sheet in sheets):
            parts[self._book_part] = _recalculated(self._archive.read(self._book_part))
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.comment = self._archive.comment
            for entry in self._archive.infolist():
                content = parts.get(entry.filename) or self._archive.read(entry)
                archive.writestr(copy.copy(entry), content)
        self._verify(packed, patches)
        out.write(packed.getbuffer())
        return [_STALE_RESULTS] if has_formulas else []

    def _edits(self, patches: Sequence[Patch]) -> Iterator[tuple[int, int, bytes]]:
        offsets = sorted(range(-_STYLE_ROWS, _STYLE_ROWS + 1), key=lambda n: (abs(n), -n))
        gaps = {p.file_row + offset for p in patches if p.approved for offset in offsets}
        rows = rows_of(self._xml, gaps | {patch.file_row for patch in patches})
        settings = self._book.find("{*}workbookPr")
        date_1904 = settings is not None and settings.get("date1904") in ("1", "true")
        for patch in sorted(patches, key=lambda patch: self._layout.positions[patch.column]):
            column, (row, cells) = self._layout.positions[patch.column], rows[patch.file_row]
            near = (rows[n][1].get(column) for o in offsets if (n := patch.file_row + o) in rows)
            as_value = patch.approved and patch.column in self._layout.valued
            # A word among dates has not the style that makes a number a date.
            changes_type = as_value and not isinstance(patch.value, str | int | float | None)
            styled = (c for c in near if c and not (changes_type and c.get("t") not in (None, "n")))
            like = next(styled, cells.get(column) or row._replace(attributes=b""))
            cell = written_cell(patch, column, like, as_value=as_value, date_1904=date_1904)
            if old := cells.get(column):
                yield old.start, old.end, cell
            else:
                first = min(cell.start for cell in cells.values())
                at = max((cell.end for c, cell in cells.items() if c < column), default=first)
                yield at, at, cell

    def _verify(self, packed: IO[bytes], patches: Sequence[Patch]) -> None:
        """The reader must find the patched cells changed, and no others."""
        before, after = (_cells(file, self._layout.sheet) for file in (self._file, packed))
        for patch in patches:
            place = patch.file_row, self._layout.positions[patch.column]
            if (old := before.pop(place, None)) == after.pop(place, None) and not patch.approved:
                raise patch.not_found()
            if isinstance(old, str) and old != patch.old:
                raise patch.not_found()
        if before != after:
            raise FileError("This sheet cannot be patched without harm to other cells.")

    def _is_rich(self, cell: Element) -> bool:
        if cell.get("t") != "s":
            return cell.has("r")
        return any(
            int(index.content) in self._rich_strings for index in elements(cell.content, "v")
        )

    @cached_property
    def _rich_strings(self) -> set[int]:
        tables = (
            self._archive.read(part) for _, part in self._related(self._book_part, "sharedStrings")
        )
        return {i for xml in tables for i, text in enumerate(elements(xml, "si")) if text.has("r")}

    @cached_property
    def _sheet_part(self) -> str:
        (sheet,) = (
            s for s in self._book.iterfind(".//{*}sheet") if s.get("name") == self._layout.sheet
        )
        (key,) = (value for name, value in sheet.items() if name.endswith("}id"))
        return dict(self._related(self._book_part, "worksheet"))[key]

    @cached_property
    def _xml(self) -> bytes:
        return self._archive.read(self._sheet_part)

    def _related(self, part: str, kind: str) -> list[tuple[str, str]]:
        """The keys and the paths of the parts of one kind that `part` refers to."""
        folder, name = posixpath.split(part)
        links = ElementTree.fromstring(
            self._archive.read(posixpath.join(folder, f"_rels/{name}.rels"))
        )
        return [
            (
                link.get("Id", ""),
                posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
            )
            for link in links
            if link.get("Type", "").endswith(f"/{kind}")
        ]


def _recalculated(book: bytes) -> bytes:
    """Has a spreadsheet work out every formula when it opens the workbook."""
    if (settings := next(elements(book, "calcPr"), None)) is None:
        # The schema fixes the order of a workbook's elements.
        earlier = ("sheets", "functionGroups", "externalReferences", "definedNames")
        last = max(found for tag in earlier for found in elements(book, tag))
        settings = last._replace(start=last.end, attributes=b"")
    elif settings.get("fullCalcOnLoad") in ("1", "true"):
        return book
    others = re.sub(rb"""\sfullCalcOnLoad\s*=\s*(["']).*?\1""", b"", settings.attributes)
    element = b'<%bcalcPr%b fullCalcOnLoad="1"/>' % (settings.prefix, others)
    return book[: settings.start] + element + book[settings.end :]


def _cells(file: IO[bytes], name: str) -> dict[tuple[int, int], object]:
    file.seek(0)
    sheet = CalamineWorkbook.from_filelike(file).get_sheet_by_name(name, load_merged_cells=False)
    left = sheet.start[1] if sheet.start else 0
    rows = enumerate(sheet.iter_rows(empty_as_none=True), 1)
    return {(n, c): cell for n, row in rows for c, cell in enumerate(row, left) if cell is not None}
