"""Decides the type of every column, using one column's evidence to settle another's doubt."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from .column_types import CONVENTION_FLAGS, ColumnType
from .errors import FileError, listed, quoted
from .kinds import TEXT, candidate_types, sample_of, with_whole_numbers
from .options import ReadOptions


@dataclass(frozen=True)
class Schema:
    types: dict[str, ColumnType]
    decimal: str
    notes: list[str]


def decide_types(
    tidy: pl.DataFrame, options: ReadOptions, expected: Mapping[str, str], point_is_usual: bool
) -> Schema:
    """With `point_is_usual`, 1.234 is a fraction unless another column shows otherwise."""
    given = {"number": options.decimal, "time": options.date_order}
    text = {c.name: c.alias("").drop_nulls() for c in tidy if c.dtype == pl.String}
    candidates = {name: candidate_types(text[name], expected.get(name), given) for name in text}
    proven = defaultdict(set)
    for first, *others in candidates.values():
        if first.convention and not others:
            proven[first.kind].add(first.convention)

    types = {name: ColumnType(dtype) for name, dtype in tidy.schema.items()}
    remarks = defaultdict(list)
    for name, values in text.items():
        chosen = _settle(name, values, candidates[name], proven, point_is_usual)
        types[name] = with_whole_numbers(chosen, values)
        for remark in _remarks(chosen, values, expected.get(name)):
            remarks[remark].append(name)
    notes = [remark.replace("{}", listed("column", names)) for remark, names in remarks.items()]
    return Schema(types, options.decimal or ("," if proven["number"] == {","} else "."), notes)


def _settle(
    name: str,
    values: pl.Series,
    candidates: list[ColumnType],
    proven: Mapping[str, set[str]],
    point_is_usual: bool,
) -> ColumnType:
    first = candidates[0]
    if len(candidates) == 1:
        return first
    if len(proven[first.kind]) == 1:
        return next(c for c in candidates if c.convention in proven[first.kind])
    # Only a mark, or a date that starts with a short number, can be read in two ways.
    doubtful = values.filter(
        values.str.contains(r"[.,]" if first.kind == "number" else r"^\d\d?\D")
    )
    one, other = (candidate.parse(doubtful) for candidate in candidates)
    differing = one.ne_missing(other).arg_true()
    if differing.is_empty():
        return first
    # No country writes the month first with dots.
    if (point_is_usual or first.kind == "time") and doubtful.str.contains(r"^\D*\d+\.").all():
        return first
    index = differing[0]
    choices = [
        f"{CONVENTION_FLAGS[first.kind]} {candidate.convention} to read it as {parsed[index]}"
        for candidate, parsed in zip(candidates, (one, other), strict=True)
        if parsed[index] is not None
    ]
    raise FileError(
        f"Column {quoted(name)} is ambiguous: nothing in the file shows how to read "
        f"{quoted(doubtful[index])}. Pass {', or '.join(choices)}."
    )


def _remarks(column_type: ColumnType, values: pl.Series, wanted: str | None) -> list[str]:
    """Sentences on a choice that the user might not expect, with {} for the columns."""
    sample = sample_of(values)
    remarks = []
    if column_type == TEXT and wanted is None:
        if 2 * sample.cast(pl.Float64, strict=False).count() >= len(sample):
            remarks.append("Kept {} as text: the digits there look like codes, not quantities.")
    elif column_type.kind == "number":
        if column_type.unit:
            remarks.append(f"Read {{}} as numbers, without the {column_type.unit!r}.")
        if column_type.convention == "," and sample.str.contains("[.,]").any():
            remarks.append("Read {} with a comma as the decimal mark.")
        if column_type.convention == "." and sample.str.contains(",").any():
            remarks.append("Read {} with commas between thousands.")
    elif column_type.kind == "time":
        if sample.str.contains(r"^\d\d?[-/.]\d").any():
            remarks.append(f"Read the dates in {{}} in the order {column_type.convention}.")
        if column_type.dtype == pl.Datetime("us", "UTC"):
            remarks.append("Converted {} to UTC, taking any time without an offset as UTC.")
    return remarks
