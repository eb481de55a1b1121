"""What a user can say about an input file, and the flags that say it."""

import argparse
from collections.abc import Iterable
from dataclasses import dataclass, fields

from .errors import FileError
from .formats import FORMATS

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the flag of the same name, and None leaves the choice to the file.

    `as_text` has no flag of its own: it holds the columns of `--ignore` and `--categorical`.
    """

    format: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    date_order: str | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = ()
    as_text: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for flag, value, choices in (
            ("--format", self.format, FORMATS),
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


def add_read_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading tables (worked out from the file by default)"
    ).add_argument
    add("--format", choices=FORMATS, help="the input's format")
    add("--separator", type=_separator, metavar="CHAR", help="what stands between cells, or 'tab'")
    add("--decimal", choices=DECIMAL_MARKS, metavar="MARK", help="the decimal mark, '.' or ','")
    add("--encoding", metavar="NAME", help="the text encoding, such as utf-8 or cp1250")
    add("--header", action=argparse.BooleanOptionalAction, help="whether row 1 names the columns")
    add("--skip-rows", type=int, metavar="N", help="how many rows stand above the table")
    add("--date-order", choices=DATE_ORDERS, help="how to read dates such as 01/02/03")
    add("--sheet", metavar="NAME", help="the workbook's sheet, by name or by number from 1")
    add("--missing", action="append", metavar="WORD", help="a value that marks a gap (repeatable)")


def read_options(namespace: argparse.Namespace, as_text: Iterable[str] = ()) -> ReadOptions:
    """The options in a namespace whose parser went through `add_read_arguments`."""
    given = {f.name: getattr(namespace, f.name) for f in fields(ReadOptions) if f.name != "as_text"}
    given["missing"] = tuple(given["missing"] or ())
    return ReadOptions(**given, as_text=tuple(as_text))


def _separator(text: str) -> str:
    return "\t" if text.lower() in ("tab", "\\t") else text
