"""What a text that a person typed means in a column."""

import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import polars as pl

from .._column_format import ColumnFormat
from .._inputs.notes import NOUNS
from .._inputs.text_columns import read_values


class NoValue(ValueError):
    """The message completes a sentence about the text."""


def readings(texts: pl.Series, known: ColumnFormat) -> list[pl.Series]:
    """By the column's format, and then by those that a spreadsheet or a person may use instead."""
    others = []
    if known.kind == "time" and not known.date_order:
        others = [known._replace(date_order="mdy")]
    elif known.kind == "number":
        loose = known._replace(layout="decimal") if known.layout == "whole" else known
        others = [loose, loose._replace(decimal=".", unit=""), loose._replace(decimal=",")]
    return [read_values(texts.alias(""), each)[0] for each in (known, *others)]


def values_of(texts: pl.Series, known: ColumnFormat, style: Callable[[Any], str]) -> list[Any]:
    """None for a word that means missing, and a `NoValue` for a text without one meaning. `style`
    writes a value as the column does."""
    unreadable = set(read_values(texts.alias(""), known)[1])
    is_plain = known.kind == "number" and known.layout in ("whole", "decimal")
    values: list[Any] = []
    for row, (text, *every) in enumerate(zip(texts, *readings(texts, known), strict=True)):
        found = [value for value in every if value is not None]
        if not found:
            fault = NoValue(f"is not {NOUNS.get(known.kind)} like the rest of its column")
            values.append(fault if row in unreadable else None)
        elif known.kind == "time" and len(set(found)) > 1:
            values.append(NoValue("could be two dates. Write it as 2024-01-31"))
        elif is_plain and (other := _other_number(text, found, known, style)):
            values.append(
                NoValue(f"could be two numbers. Write {style(found[0])} or {style(other)}")
            )
        else:
            values.append(found[0])
    return values


def _other_number(
    text: str, found: list[float], known: ColumnFormat, style: Callable[[Any], str]
) -> float | None:
    """What a spreadsheet or a program means by it, where that is not what the column would."""
    if known.unit == "%" and "%" not in text and abs(found[0]) < 1:
        return float(100 * Decimal(str(found[0])))
    # 1.125 has thousands among decimal commas, but only a column that groups its own shows that.
    if (known.decimal or ".") in text or text.strip() in style(found[0]):
        return None
    return next((value for value in found if not math.isclose(value, found[0])), None)
