"""How a CSV or TSV marks off its cells: by a separator, and by quotes or backslashes."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from .decoding import LONGEST_ROW

if TYPE_CHECKING:
    from _csv import Reader

_CONTROLS = {"t": "\t", "n": "\n", "r": "\r"}


@dataclass(frozen=True)
class Syntax:
    separator: str = ","
    quoting: str = "double"
    """One of `options.QUOTINGS`."""
    padded: bool = False
    """Whether spaces after a separator are passed over, to reach a quote or the next cell."""

    @property
    def has_quotes(self) -> bool:
        return self.quoting in ("double", "backslash")

    @property
    def has_escapes(self) -> bool:
        return self.quoting in ("backslash", "escaped")

    def records(self, lines: Iterable[str], *, strict: bool = False) -> "Reader":
        csv.field_size_limit(LONGEST_ROW)
        return csv.reader(
            map(self._with_plain_escapes, lines) if self.has_escapes else lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE,
            escapechar="\\" if self.has_escapes else None,
            skipinitialspace=self.padded,
            strict=strict,
        )

    def span(self, record: str, position: int) -> tuple[int, int]:
        """Where a cell stands in the text of its record, with its quotes and without padding."""
        cell = self._cell.match(record)
        for _ in range(position):
            cell = cell and self._cell.match(record, cell.end() + 1)
        assert cell is not None
        return cell.span(1)

    def written(self, cell: str, quoted: bool) -> str | None:
        """The text that is read as this cell, or None if there is none."""
        marks = re.escape(self.separator) + "\r\n"
        if self.has_escapes:
            cell = cell.replace("\\", "\\\\")
        if self.quoting == "escaped":
            letters = {control: letter for letter, control in _CONTROLS.items()}
            return re.sub(f"[{marks}]", lambda m: "\\" + letters.get(m[0], m[0]), cell)
        if not self.has_quotes:
            return None if re.search(f"[{marks}]", cell) else cell
        if quoted or re.search(f'["{marks}]', cell):
            return '"' + cell.replace('"', '\\"' if self.has_escapes else '""') + '"'
        return cell

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        escape, special = (r"\\.|", r"\\") if self.has_escapes else ("", "")
        bare = rf"(?:{escape}[^{re.escape(self.separator)}\r\n{special}])*+"
        quotes = rf'(?:"(?:{escape}""|[^"{special}])*+")?' if self.has_quotes else ""
        return re.compile(f"{' *' if self.padded else ''}({quotes}{bare})", re.DOTALL)

    def _with_plain_escapes(self, line: str) -> str:
        """The csv module drops every backslash. One that escapes nothing, as in C:\\data or in
        \\N for a missing value, must stay."""

        def plain(escape: re.Match[str]) -> str:
            if self.quoting == "escaped" and escape[1] in _CONTROLS:
                return "\\" + _CONTROLS[escape[1]]
            return escape[0] if escape[1] in f'\\"\r\n{self.separator}' else "\\" + escape[0]

        return re.sub(r"(?s)\\(.)", plain, line) if "\\" in line else line
