"""Writes the user's table with columns added."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO

import polars as pl

from .cells import as_text, is_surely_finite, kind_of, with_hex_bytes
from .destination import check_table_output, output_format, packed_output
from .errors import listed
from .formats import format_of_name
from .formulas import guarded, is_formula
from .names import unique_names
from .source import Dialect, Source
from .workbook_writing import write_workbook

_DELIMITED = ("csv", "tsv")


def write(
    parts: Iterable[tuple[Source, pl.DataFrame]], path: str, *, protected: Sequence[str]
) -> list[str]:
    """Writes each part's own columns and then the added ones, in the format that the ending names.

    "-" is CSV on standard output. Returns a sentence for each thing that had to be changed.
    """
    check_table_output(path, protected)
    name = output_format(path)
    notes: dict[str, None] = {}
    dialect = Dialect()

    def frames() -> Iterator[pl.DataFrame]:
        nonlocal dialect
        for source, added in parts:
            if added.width and added.height != source.original.height:
                raise ValueError(f"Cannot add {added.height} rows to {source.original.height}.")
            typed = () if name in _DELIMITED else source.lossless
            own = [
                source.typed.get_column(c.name) if c.name in typed else c for c in source.original
            ]
            frame, clashes = _joined(own, added)
            notes.update(dict.fromkeys(clashes))
            dialect = _dialect(source, path)
            yield frame

    defused: dict[str, None] = {}
    with packed_output(path, protected) as stream:
        if name in _DELIMITED:
            for index, frame in enumerate(frames()):
                defused |= dict.fromkeys(_write_delimited(frame, stream, dialect, index == 0))
        elif name == "jsonl":
            for frame in frames():
                pl.DataFrame({c.name: _json_ready(c) for c in frame}).write_ndjson(stream)
        elif name == "xlsx":
            write_workbook(frames(), stream)
        else:
            from .parquet import write_parquet  # Arrow takes a while to import

            write_parquet(frames(), stream)
    note = f"Put ' before text that a spreadsheet would run, in {listed('column', [*defused])}."
    return [*notes, note] if defused else [*notes]


def _joined(own: list[pl.Series], added: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Scripts look for the added columns by name, so in a clash it is the user's that moves."""
    taken = set(added.columns)
    clashing = [c.name for c in own if c.name in taken]
    fresh = unique_names([f"{name}_input" for name in clashing], taken | {c.name for c in own})
    renamed = dict(zip(clashing, fresh, strict=True))
    frame = pl.DataFrame({renamed.get(c.name, c.name): c for c in own} | added.to_dict())
    note = f"The input's {listed('column', clashing)} became {listed('column', fresh)}."
    return frame, [note] if clashing else []


def _dialect(source: Source, path: str) -> Dialect:
    dialect = source.dialect
    if path == "-":
        return replace(dialect, byte_order_mark=False)
    if format_of_name(path) == "tsv":
        return replace(dialect, separator="\t")
    if source.format == "tsv":
        return replace(dialect, separator="," if dialect.decimal == "." else ";")
    return dialect


def _write_delimited(
    frame: pl.DataFrame, stream: IO[bytes], dialect: Dialect, first: bool
) -> list[str]:
    """Returns the columns in which text was defused."""
    header = unique_names(
        pl.select(guarded(pl.lit(pl.Series(frame.columns)))).to_series().to_list()
    )
    texts = pl.DataFrame(
        {
            str(position): as_text(c)
            for position, c in enumerate(frame)
            if kind_of(c.dtype) == "category" or c.dtype == pl.Duration
        }
    )
    risky = [found.name for found in texts.select(is_formula(pl.all()).any()) if found[0]]
    texts = texts.with_columns(guarded(pl.col(key)).alias(key) for key in risky)
    columns, changed = {}, []
    for position, (name, column) in enumerate(zip(header, frame, strict=True)):
        columns[name] = texts.get_column(str(position), default=column)
        if name != column.name or str(position) in risky:
            changed.append(column.name)
    pl.DataFrame(columns).write_csv(
        stream,
        separator=dialect.separator,
        decimal_comma=dialect.decimal == "," and dialect.separator != ",",
        include_bom=first and dialect.byte_order_mark,
        include_header=first,
    )
    return changed


def _json_ready(column: pl.Series) -> pl.Series:
    """JSON has no infinity, and null in its place would lose the value. Nor has it durations."""
    infinite = (
        column.dtype.is_float()
        and not is_surely_finite(column)
        and column.alias("").is_infinite().any()
    )
    return as_text(column) if infinite or column.dtype == pl.Duration else with_hex_bytes(column)
