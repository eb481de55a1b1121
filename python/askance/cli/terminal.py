"""Tables and figures on standard output. Cells are `Text`, so that none is read as markup."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..files.display import cell_text, json_ready, printable
from ..report.scored_rows import Reason

_LONGEST_CELL = 24
_GUTTER = 2


class Shown(NamedTuple):
    """A column of a printed table."""

    name: str
    cells: Sequence[str]
    numeric: bool = False
    wraps: bool = False
    styles: Sequence[str] = ()

    @property
    def width(self) -> int:
        return _GUTTER + max(cell_len(printable(text)) for text in (self.name, *self.cells))


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(json_ready(result), indent=2))


def print_facts(facts: Mapping[str, str]) -> None:
    width = max(map(len, facts))
    for name, value in facts.items():
        print(f"{name:{width}}  {printable(value)}")


def print_table(columns: Sequence[Shown]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        table.add_column(
            Text(printable(column.name)),
            justify="right" if column.numeric else "left",
            no_wrap=not column.wraps,
            overflow="fold" if column.wraps else "ellipsis",
        )
    for row in range(len(columns[0].cells)):
        table.add_row(
            *(
                Text(printable(c.cells[row]), c.styles[row] if row < len(c.styles) else "")
                for c in columns
            )
        )
    console = Console()
    with console.capture() as capture:
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))


def user_column(cells: pl.Series, numeric: bool, reasons: Sequence[Reason] = ()) -> Shown:
    texts = [printable(cell_text(cell), _LONGEST_CELL) for cell in cells.to_list()]
    styles = ["bold red" if cells.name in reason.columns else "" for reason in reasons]
    return Shown(printable(cells.name, _LONGEST_CELL), texts, numeric, styles=styles)


def as_many_as_fit(optional: Iterable[Shown], beside: Sequence[Shown]) -> list[Shown]:
    room = Console().width + _GUTTER - sum(column.width for column in beside)
    fitting = []
    for column in optional:
        if (room := room - column.width) < 0:
            break
        fitting.append(column)
    return fitting
