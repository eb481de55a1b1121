"""What a user can say about an input file, and the flags that say it."""

import argparse
from dataclasses import dataclass, fields
from typing import Any

from .errors import FileError
from .formats import FORMATS

DECIMAL_MARKS = (".", ",")
QUOTINGS = ("double", "backslash", "none", "escaped")
DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the flag of the same name, and None leaves the choice to the file."""

    format: str | None = None
    separator: str | None = None
    quoting: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    header_rows: int | None = None
    skip_rows: int | None = None
    last_row: int | None = None
    date_order: str | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for flag, value, choices in (
            ("--format", self.format, FORMATS),
            ("--quoting", self.quoting, QUOTINGS),
            ("--decimal", self.decimal, DECIMAL_MARKS),
            ("--date-order", self.date_order, DATE_ORDERS),
        ):
            if value is not None and value not in choices:
                raise FileError(f"{flag} must be one of {choices}, not {value!r}.")
        mark = self.separator
        if mark is not None and (len(mark.encode()) != 1 or mark in '"\r\n'):
            raise FileError(f"--separator must be one ASCII character or 'tab', not {mark!r}.")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise FileError("--skip-rows cannot be negative.")
        for flag, count in (("--header-rows", self.header_rows), ("--last-row", self.last_row)):
            if count is not None and count < 1:
                raise FileError(f"{flag} must be at least 1.")
        if self.header_rows and self.header is False:
            raise FileError("--header-rows cannot go with --no-header.")


def add_read_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading tables (worked out from the file by default)"
    ).add_argument
    add("--format", choices=FORMATS, help="the input's format")
    add("--separator", metavar="CHAR", help="what stands between cells, or 'tab'")
    add(
        "--quoting",
        choices=QUOTINGS,
        help='a quote in a quoted cell is "" (double) or \\" (backslash); or no cell is quoted '
        "(none), and \\t or \\n is a tab or a line break (escaped)",
    )
    add("--decimal", choices=DECIMAL_MARKS, metavar="MARK", help="the decimal mark, '.' or ','")
    add("--encoding", metavar="NAME", help="the text encoding, such as utf-8 or cp1250")
    add("--header", action=argparse.BooleanOptionalAction, help="whether row 1 names the columns")
    add("--header-rows", type=int, metavar="N", help="how many rows the header has")
    add("--skip-rows", type=int, metavar="N", help="how many rows stand above the table")
    add("--last-row", type=int, metavar="N", help="the row of the file at which the table ends")
    add("--date-order", choices=DATE_ORDERS, help="how to read dates such as 01/02/03")
    add("--sheet", metavar="NAME", help="the workbook's sheet, by name or by number from 1")
    add(
        "--missing", action="append", metavar="WORD", help="a value that means missing (repeatable)"
    )


def given_flags(namespace: argparse.Namespace) -> dict[str, Any]:
    """The flags in a namespace whose parser went through `add_read_arguments`."""
    return {field.name: getattr(namespace, field.name) for field in fields(ReadOptions)}


def read_options(
    *, missing: object = None, separator: str | None = None, sheet: object = None, **flags: Any
) -> ReadOptions:
    """Flags as keywords, in the forms that are natural in Python too."""
    words = missing if isinstance(missing, list | tuple | set) else [missing]
    return ReadOptions(
        missing=tuple(str(word) for word in words if word is not None),
        separator="\t" if separator and separator.lower() in ("tab", "\\t") else separator,
        sheet=None if sheet is None else str(sheet),
        **flags,
    )
