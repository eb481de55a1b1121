"""How a table's cells are typed: decided once, from all its rows or from evidence about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from .. import _core
from .._column_format import ColumnFormat, from_engine, to_engine
from ..files.cells import as_text, is_surely_finite, kind_of, with_standard_dtype
from ..files.errors import FileError
from ..files.options import ReadOptions
from ..files.source import Dialect, RawTable, Source
from .notes import Unreadable, format_notes, missing_word_notes
from .text_columns import NO_ROWS, counted_texts, read_levels, read_values, without_sentinels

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


class Typed(NamedTuple):
    source: Source
    unreadable: dict[str, Unreadable]
    first_unreadable: dict[str, int]  # by position in the part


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
        columns, unreadable, firsts, words = {}, {}, {}, {}
        for stored in raw.frame:
            name, column_format = stored.name, self.formats[stored.name]
            cells = _prepared(stored, column_format.kind)
            columns[name], rows = _read(cells, column_format)
            if len(rows):
                firsts[name] = first = rows[0]
                unreadable[name] = Unreadable(len(rows), raw.row_numbers[first], str(cells[first]))
            if cells.dtype == pl.String and columns[name].null_count() > cells.null_count():
                words[name] = cells.filter(columns[name].is_null().scatter(rows, False))
        source = Source(
            raw.frame,
            pl.DataFrame(columns),
            raw.notes + missing_word_notes(words),
            raw.row_numbers,
            np.arange(before, before + raw.frame.height),
            self.format,
            self.dialect,
            self.lossless,
            self.formats,
            self.unreadable,
        )
        return Typed(source, unreadable, firsts)

    def telling_patterns(self, name: str) -> list[str]:
        """Cells that the column's format reads, and yet might change it or what is lossless."""
        known = self.formats[name]
        if self.schema[name] != pl.String or known.kind in ("category", "boolean"):
            return []
        if known.kind == "number":
            # Decimals without a mark may be a column that has had no value yet.
            undecided = {"whole": ["[.,]"], "decimal": [] if known.decimal else ["[.,]", "[0-9]"]}
            telling = undecided.get(known.layout, [])
        else:
            telling = [] if known.date_order else [r"^\s*\d\d?[-/.]\d"]
            telling += {"date": [":"], "date_time": [r":\d.*[-+Zz]"]}.get(known.layout, [])
        return telling + _lost_patterns(known)


def interpret(
    format_name: str,
    raw: RawTable,
    options: ReadOptions,
    expected: Mapping[str, ColumnFormat],
    ambiguous_as_levels: bool,
) -> tuple[Interpretation, Typed]:
    """What these rows suggest, and the rows read that way."""
    formats, questions = {}, []
    for stored in raw.frame:
        known, binding = _known(stored.dtype, expected.get(stored.name), options)
        cells = _prepared(stored, known.kind)
        if cells.dtype == pl.String:
            texts = counted_texts(cells, known.kind)
            questions.append((stored.name, *texts, to_engine(known), binding))
        else:
            kind, layout = _STORED_LAYOUTS[cells.dtype.base_type()]
            formats[stored.name] = known._replace(kind=kind, layout=layout)
    dialect = raw.dialect or Dialect()
    try:
        answers = _core.infer_formats(questions, dialect.separator == ",", ambiguous_as_levels)
    except ValueError as error:
        raise FileError(str(error)) from None
    parsed = {q[0]: from_engine(answer) for q, answer in zip(questions, answers, strict=True)}
    formats = {name: formats.get(name) or parsed[name] for name in raw.frame.columns}

    marks = {f.decimal for f in parsed.values() if (f.kind, f.layout) == ("number", "decimal")}
    if raw.dialect is not None:
        dialect = replace(
            dialect, decimal=options.decimal or ("," if marks - {""} == {","} else ".")
        )
    # Only in a CSV is text not the user's own choice of type.
    lossless = _lossless(raw.frame, parsed if raw.dialect else {})
    notes = format_notes(raw, parsed, expected)
    schema = dict(raw.frame.schema)
    found = Interpretation(format_name, schema, formats, lossless, frozenset(), dialect, notes)
    typed = found.apply(raw, 0)
    learnt: dict[str, Any] = {
        "lossless": lossless.difference(typed.unreadable),
        "unreadable": frozenset(typed.unreadable),
    }
    return replace(found, **learnt), typed._replace(source=replace(typed.source, **learnt))


def first_matches(frame: pl.DataFrame, sought: Sequence[tuple[int, str]]) -> list[int | None]:
    """For each column's position and pattern, the first row that matches. One query serves all."""
    found = frame.select(
        pl.nth(position).str.contains(pattern).arg_true().first().alias(str(index))
        for index, (position, pattern) in enumerate(sought)
    )
    return list(found.row(0)) if sought else []


def _known(
    dtype: pl.DataType, expected: ColumnFormat | None, options: ReadOptions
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


def _read(cells: pl.Series, column_format: ColumnFormat) -> tuple[pl.Series, pl.Series]:
    if column_format.kind == "category":
        return read_levels(cells, column_format), NO_ROWS
    if cells.dtype == pl.String:
        return read_values(cells, column_format)
    if not cells.dtype.is_numeric():
        return cells, NO_ROWS
    cells = without_sentinels(cells, column_format)
    rows = NO_ROWS if is_surely_finite(cells) else cells.is_infinite().arg_true()
    return cells.clone().scatter(rows, None) if len(rows) else cells, rows


def _lossless(frame: pl.DataFrame, formats: Mapping[str, ColumnFormat]) -> frozenset[str]:
    names = frame.columns
    kept = {
        name
        for name, known in formats.items()
        if known.kind != "category" and not known.unit and known.layout != "zoned_date_time"
    }
    sought = [(i, p) for i, n in enumerate(names) if n in kept for p in _lost_patterns(formats[n])]
    rows = first_matches(frame, sought)
    return frozenset(
        kept - {names[i] for (i, _), row in zip(sought, rows, strict=True) if row is not None}
    )


def _lost_patterns(known: ColumnFormat) -> list[str]:
    """Typing loses the user's own words for missing, leading zeros and excess digits."""
    lost = [rf"(?i:^\s*{pl.escape_regex(word)}\s*$)" for word in known.missing]
    if known.kind == "time" or known.layout in ("clock", "duration"):
        return [*lost, r"[.,][0-9]{7}"]
    if known.kind == "number":
        lost.append(r"^\s*0[0-9]")
    if (known.kind, known.layout) == ("number", "decimal"):
        # Whole parts past 2**53, and more digits than a double is ever printed with.
        lost.append(r"^[-+ ]*(?:[0-9]{16}|[0.,]*[1-9][0-9.,]{21})")
    return lost
