"""How a file's cells are typed: decided once, from all its rows or from evidence about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from .cells import first_matches, tidy_frame
from .column_types import ColumnType, apply_types
from .errors import listed
from .inference import decide_types
from .numerals import has_nan
from .options import ReadOptions
from .source import Dialect, RawTable, Source
from .spellings import spelling_notes


@dataclass(frozen=True)
class Interpretation:
    format: str
    options: ReadOptions
    schema: dict[str, pl.DataType]  # as stored
    types: dict[str, ColumnType]
    lossless: frozenset[str]
    dialect: Dialect = field(compare=False)
    notes: list[str] = field(compare=False)  # on these choices

    def apply(self, raw: RawTable, before: int) -> Source:
        """Types a part, of which `before` rows of data come first. Raises `StrayValue`."""
        raw = raw.conformed(self.schema)
        kinds = {name: column_type.kind for name, column_type in self.types.items()}
        tidy, gap_notes = tidy_frame(self._with_plain_numbers(raw.frame), self.options, kinds)
        typed = apply_types(tidy, self.types, raw.row_numbers, self.options.missing)
        return self._source(raw, typed, raw.notes + gap_notes, before)

    def telling_patterns(self, name: str) -> list[str]:
        """Cells that fit the column's type, and yet might change it or what is lossless."""
        column_type = self.types[name]
        if self.schema[name] != pl.String or column_type.kind == "category":
            return []
        finer = {pl.Int64(): ["[.,]"], pl.Date(): [":"]}.get(column_type.dtype, [])
        return finer + _lost_patterns(column_type, self.options)

    def _with_plain_numbers(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Numbers as a program prints them need no tidying, and are cast in parallel."""
        casts = [
            pl.nth(position).cast(t.dtype, strict=False)
            for position, (name, t) in enumerate(self.types.items())
            if self.schema[name] == pl.String and t.kind == "number"
            if t.convention == "." and not t.unit and not self.options.missing
        ]
        return frame.with_columns(
            cells
            for cells in frame.select(casts)
            if cells.null_count() == frame.get_column(cells.name).null_count()
            if not has_nan(cells)
        )

    def _source(self, raw: RawTable, typed: pl.DataFrame, notes: list[str], before: int) -> Source:
        positions = np.arange(before, before + typed.height)
        return Source(
            raw.frame,
            typed,
            notes,
            raw.row_numbers,
            positions,
            self.format,
            self.dialect,
            self.lossless,
        )


def interpret(
    format_name: str, raw: RawTable, options: ReadOptions, kinds: Mapping[str, str]
) -> tuple[Interpretation, Source]:
    """What these rows suggest, and the rows read that way."""
    declared = {c.name: "category" for c in raw.frame if _is_never_parsed(c.dtype)}
    kinds = {**declared, **kinds}
    dialect = raw.dialect or Dialect()
    tidy, gap_notes = tidy_frame(raw.frame, options, kinds)
    schema = decide_types(tidy, options, kinds, point_is_usual=dialect.separator == ",")
    typed = apply_types(tidy, schema.types, raw.row_numbers, options.missing)

    notes = schema.notes + spelling_notes(typed)
    parsed = [c for c in raw.frame if c.dtype == pl.String != schema.types[c.name].dtype]
    numbers = [
        c.name
        for c in parsed
        if schema.types[c.name].kind == "number" and typed.get_column(c.name).count()
    ]
    # Only in a CSV is text not the user's own choice of type.
    lossless = _lossless(pl.DataFrame(parsed if raw.dialect else []), schema.types, options)
    if raw.dialect is not None:
        dialect = replace(dialect, decimal=schema.decimal)
    elif numbers:
        notes.append(f"Read the text in {listed('column', numbers)} as numbers.")
    found = Interpretation(
        format_name, options, dict(raw.frame.schema), schema.types, lossless, dialect, notes
    )
    return found, found._source(raw, typed, raw.notes + gap_notes + notes, 0)


def _is_never_parsed(dtype: pl.DataType) -> bool:
    return dtype.is_nested() or dtype in (pl.Categorical, pl.Enum, pl.Binary)


def _lossless(
    text: pl.DataFrame, types: Mapping[str, ColumnType], options: ReadOptions
) -> frozenset[str]:
    names = text.columns
    kept = {n for n in names if not types[n].unit and types[n].dtype != pl.Datetime("us", "UTC")}
    sought = [(i, lost) for i, n in enumerate(names) for lost in _lost_patterns(types[n], options)]
    rows = first_matches(text, sought)
    return frozenset(
        kept - {names[i] for (i, _), row in zip(sought, rows, strict=True) if row is not None}
    )


def _lost_patterns(column_type: ColumnType, options: ReadOptions) -> list[str]:
    """Typing loses the user's gap words, leading zeros and excess digits."""
    lost = [rf"(?i:^\s*{pl.escape_regex(word)}\s*$)" for word in options.missing]
    if column_type.kind == "number":
        lost.append(r"^\s*0[0-9]")
    if column_type.dtype == pl.Float64:
        # Whole parts past 2**53, and more digits than a double is ever printed with.
        lost.append(r"^[-+ ]*(?:[0-9]{16}|[0.,]*[1-9][0-9.,]{21})")
    if column_type.kind == "time":
        lost.append(r"[.,][0-9]{7}")
    return lost
