"""How a table's cells are typed: decided once, from all its rows or from evidence about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from .._column_format import ColumnFormat
from .._core import Remarks, Trait
from ..files.cells import as_text, is_surely_finite, kind_of, with_standard_dtype
from ..files.options import ReadOptions
from ..files.source import Dialect, RawTable, Source
from .notes import Unreadable, format_notes, missing_word_notes
from .text_columns import TextColumns

AS_LEVELS = ColumnFormat("text")
"""Expected of a column that must be a category, and whose format is otherwise open."""

_STORED_LAYOUTS: dict[object, tuple[str, str]] = {
    pl.Float64: ("number", "decimal"),
    pl.Int64: ("number", "whole"),
    pl.Time: ("number", "clock"),
    pl.Duration: ("number", "duration"),
    pl.Boolean: ("boolean", "decimal"),
    pl.Date: ("time", "date"),
    pl.Datetime: ("time", "date_time"),
}


_LOST_IN_TYPING = {
    Trait.given_word,
    Trait.excess_digits,
    Trait.leading_zero,
    Trait.plus,
    Trait.short_year,
}
# Beside 1.9, the zero of 1.10 is no padding, and may make it another version.
_UNEVEN_DECIMALS = {Trait.one_decimal, Trait.trailing_zero}


class Typed(NamedTuple):
    source: Source
    unreadable: dict[str, Unreadable]
    first_unreadable: dict[str, int]  # by position in the part
    remarks: dict[str, Remarks]  # on the columns that were read as text


@dataclass(frozen=True)
class Interpretation:
    format: str
    schema: dict[str, pl.DataType]  # as stored
    formats: dict[str, ColumnFormat]
    lossless: frozenset[str]
    unreadable: frozenset[str]  # the columns that have such cells in any part
    dialect: Dialect = field(compare=False)
    notes: list[str] = field(compare=False)  # on these choices

    def apply(self, raw: RawTable, before: int) -> Typed:
        """Types a part, of which `before` rows of data come first."""
        raw = raw.conformed(self.schema)
        return self.read(raw, before, *_split(raw, self.formats))

    def read(
        self, raw: RawTable, before: int, texts: TextColumns, stored: Mapping[str, pl.Series]
    ) -> Typed:
        names, (typed, each) = texts.names, texts.read()
        remarks = dict(zip(names, each, strict=True))
        faults = {name: rows for name in names if (rows := remarks[name].unreadable_rows)}
        if stored:
            columns = typed.to_dict()
            for name, cells in stored.items():
                columns[name], faults[name] = _finite(cells, self.formats[name])
            typed = pl.DataFrame({name: columns[name] for name in self.schema})
        unreadable, firsts = {}, {}
        for name in filter(faults.get, self.schema):
            firsts[name] = first = faults[name][0]
            text = str((stored[name] if name in stored else texts.texts.get_column(name))[first])
            unreadable[name] = Unreadable(len(faults[name]), raw.row_numbers[first], text)
        source = Source(
            raw.frame,
            typed,
            raw.notes + missing_word_notes(remarks),
            raw.row_numbers,
            np.arange(before, before + raw.frame.height),
            self.format,
            self.dialect,
            self.lossless,
            self.formats,
            self.unreadable,
        )
        return Typed(source, unreadable, firsts, remarks)


def interpret(
    format_name: str,
    raw: RawTable,
    options: ReadOptions,
    expected: Mapping[str, ColumnFormat],
    ambiguous_as_levels: bool,
) -> tuple[Interpretation, Typed]:
    """What these rows suggest, and the rows read that way."""
    schema, dialect = raw.schema, raw.dialect or Dialect()
    knowing = cache(partial(_known, options))
    known = {name: knowing(dtype, expected.get(name)) for name, dtype in schema.items()}
    texts, stored = _split(raw, {name: given for name, (given, _) in known.items()})
    names = texts.names
    binding = [known[name][1] for name in names]
    inferred = texts.infer_formats(binding, dialect.separator == ",", ambiguous_as_levels)
    parsed = dict(zip(names, inferred, strict=True))
    formats = {name: parsed.get(name) or _stored(stored[name], known[name][0]) for name in schema}

    marks = {f.decimal for f in set(inferred) if (f.kind, f.layout) == ("number", "decimal")}
    if raw.dialect is not None:
        dialect = replace(
            dialect, decimal=options.decimal or ("," if marks - {""} == {","} else ".")
        )
    found = Interpretation(format_name, schema, formats, frozenset(), frozenset(), dialect, [])
    typed = found.read(raw, 0, texts, stored)
    # Only in a CSV is text not the user's own choice of type.
    kept = (n for n in names if raw.dialect and _is_lossless(parsed[n], typed.remarks[n]))
    learnt: dict[str, Any] = {
        "lossless": frozenset(kept).difference(typed.unreadable),
        "unreadable": frozenset(typed.unreadable),
    }
    written = {name: typed.remarks[name] for name in names if isinstance(schema[name], pl.String)}
    notes = format_notes(written, formats, expected, from_csv=raw.dialect is not None)
    source = replace(typed.source, **learnt)
    return replace(found, notes=notes, **learnt), typed._replace(source=source)


def _known(
    options: ReadOptions, dtype: pl.DataType, expected: ColumnFormat | None
) -> tuple[ColumnFormat, bool]:
    """What a model and the flags say of a column, and whether the column cannot overrule it."""
    never_parsed = dtype.is_nested() or dtype in (pl.Categorical, pl.Enum, pl.Binary)
    if expected == AS_LEVELS or (expected is None and never_parsed):
        return ColumnFormat("category", missing=options.missing), True
    known = expected or ColumnFormat()
    known = known._replace(
        decimal=options.decimal or known.decimal,
        date_order=options.date_order or known.date_order,
        missing=tuple(dict.fromkeys(known.missing + options.missing)),
    )
    flag = {"number": options.decimal, "time": options.date_order}.get(known.kind)
    return known, expected is None or flag is not None


def _split(
    raw: RawTable, formats: Mapping[str, ColumnFormat]
) -> tuple[TextColumns, dict[str, pl.Series]]:
    """The columns to read as text, and those that are stored as values."""
    if raw.all_text:
        return TextColumns(raw.frame, formats.values()), {}
    columns = {cells.name: _prepared(cells, formats[cells.name].kind) for cells in raw.frame}
    texts = {name: cells for name, cells in columns.items() if cells.dtype == pl.String}
    stored = {name: cells for name, cells in columns.items() if name not in texts}
    return TextColumns(pl.DataFrame(texts), (formats[name] for name in texts)), stored


def _prepared(stored: pl.Series, kind: str) -> pl.Series:
    """As text, unless it already has a dtype of the kind that is wanted."""
    # Polars would take a name such as "^a.*$" for a pattern.
    cells = stored.alias("")
    if cells.dtype == pl.String:
        return cells
    cells = with_standard_dtype(cells)
    if kind_of(cells.dtype) == "category" or kind == "text":
        return cells
    return cells if _STORED_LAYOUTS[cells.dtype.base_type()][0] == kind else as_text(cells)


def stored_format(cells: pl.Series, known: ColumnFormat) -> ColumnFormat:
    """Of cells that are not text, even if they were asked for as levels."""
    cells = with_standard_dtype(cells.alias(""))
    return known if cells.dtype == pl.String else _stored(cells, known)


def _stored(cells: pl.Series, known: ColumnFormat) -> ColumnFormat:
    kind, layout = _STORED_LAYOUTS[cells.dtype.base_type()]
    return known._replace(kind=kind, layout=layout)


def _finite(cells: pl.Series, column_format: ColumnFormat) -> tuple[pl.Series, list[int]]:
    """Stored values without sentinels and infinities, and the rows of the latter."""
    if not cells.dtype.is_numeric():
        return cells, []
    if column_format.missing:
        sentinels = pl.Series(column_format.missing).cast(pl.Float64, strict=False).drop_nulls()
        cells = cells.set(cells.cast(pl.Float64).is_in(sentinels.to_list()), None)
    rows = [] if is_surely_finite(cells) else cells.is_infinite().arg_true().to_list()
    return cells.clone().scatter(rows, None) if rows else cells, rows


def _is_lossless(known: ColumnFormat, remarks: Remarks) -> bool:
    plain = known.kind != "category" and not known.unit and known.layout != "zoned_date_time"
    traits = remarks.first_rows.keys()
    return plain and _LOST_IN_TYPING.isdisjoint(traits) and not traits >= _UNEVEN_DECIMALS
