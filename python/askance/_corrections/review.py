"""A person's verdicts on the cells that `check` listed."""

import os

import numpy as np
import polars as pl

from .._inputs import Input
from .._inputs.frames import TableInMemory
from .._inputs.reader import is_path
from .._tables import TableLike
from ..files.cells import as_text
from ..files.errors import FileError, NoRows, listed, quoted
from ..files.formulas import unguarded
from ..files.options import ReadOptions
from ..files.reading import TableFile, labelled
from ..files.source import RawTable
from .values import readings

_NEEDED = ("row", "column", "value", "expected", "verdict")
_SCHEMA = {"row": pl.Int64} | dict.fromkeys(_NEEDED[1:], pl.String) | {"line": pl.Int64}


class Review:
    """The cells that have a verdict, "fix" or "right". `line` is the row of the review itself."""

    def __init__(self, given: TableLike) -> None:
        self.label, self.verdicts = "The review", pl.DataFrame(schema=_SCHEMA)
        if given is None:
            return
        table: TableFile | TableInMemory
        if is_path(given):
            table = TableFile(os.fspath(given), ReadOptions(header=True))
            self.label = table.label
        else:
            table = TableInMemory(given, None)
        with labelled(self.label):
            try:
                raw = RawTable.joined(list(table.parts()))
            except NoRows:  # as a table without findings gives
                return
            self.verdicts = _verdicts(raw)

    def of(self, part: Input, cells: pl.DataFrame) -> pl.DataFrame:
        """The verdicts on these rows. `holds` is whether a cell still has the reviewed value, and
        `suggested` is what `cells` expects there."""
        first, last = part.source.positions[[0, -1]]
        listed_now = cells.select("row", "column", now="value", suggested="expected")
        own = self.verdicts.filter(pl.col("row").is_between(first, last)).join(
            listed_now, ["row", "column"], "left", nulls_equal=True, maintain_order="left"
        )
        holds = np.zeros(own.height, bool)
        for (name,), some in own.with_row_index().group_by("column"):
            if name in part.source.formats:
                holds[some["index"]] = _holds(part[some["row"].to_numpy() - first], name, some)
            else:
                holds[some["index"]] = name is None
        return own.with_columns(holds=holds)


def _verdicts(raw: RawTable) -> pl.DataFrame:
    columns = {cells.name.strip().lower(): cells for cells in raw.frame}
    if absent := [name for name in _NEEDED if name not in columns]:
        raise FileError(
            f"It lacks the {listed('column', absent)}. A review is the cells that check wrote with "
            "-o, with fix or right as the verdict."
        )
    frame = pl.DataFrame({name: as_text(columns[name]) for name in _NEEDED})
    texts = pl.col("column", "value", "expected").replace("", None)
    frame = frame.with_columns(
        texts if raw.dialect is None else unguarded(texts).name.keep(),
        pl.col("verdict").str.strip_chars().str.to_lowercase(),
        row=pl.col("row").str.strip_chars().str.strip_suffix(".0").cast(pl.Int64, strict=False),
        line=raw.row_numbers.cast(pl.Int64),
    )
    frame = frame.filter(pl.col("verdict") != "").unique(_NEEDED, keep="first", maintain_order=True)
    if (unknown := frame.filter(~pl.col("verdict").is_in(["fix", "right"]))).height:
        line, verdict = unknown["line"][0], quoted(unknown["verdict"][0])
        raise FileError(f"Row {line} has the verdict {verdict}. Write fix, right or nothing.")
    if len(lines := frame.filter(pl.col("row").fill_null(-1) < 0)["line"]):
        raise FileError(f"Row {lines[0]} has no position from 0 in its column 'row'.")
    if len(lines := frame.filter(pl.len().over("row", "column") > 1).sort("row", "column")["line"]):
        raise FileError(f"Rows {lines[0]} and {lines[1]} say different things of one cell.")
    return frame.sort("row", maintain_order=True)


def _holds(rows: Input, name: str, verdicts: pl.DataFrame) -> pl.Series:
    """A spreadsheet may have saved a number or a date in another form."""
    value, typed = verdicts["value"], rows.typed.get_column(name).alias("")
    written = as_text(rows.original.get_column(name)).replace("", None)
    same = (value == verdicts["now"]) | (value.str.normalize() == written.str.normalize())
    same |= value.is_null() & typed.is_null() & rows.unreadable_text(name).is_null()
    if rows.source.formats[name].kind != "category":
        for reading in readings(value, rows.source.formats[name]):
            same |= reading == typed.cast(reading.dtype, strict=False)
    return same.fill_null(False)
