"""What a text that a person typed means in a column."""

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


def values_of(texts: pl.Series, known: ColumnFormat) -> list[Any]:
    """None for a word that means missing, and a `NoValue` for a text without one meaning."""
    unreadable = set(read_values(texts.alias(""), known)[1])
    values: list[Any] = []
    for row, every in enumerate(zip(*readings(texts, known), strict=True)):
        found = [value for value in every if value is not None]
        if not found:
            fault = NoValue(f"is not {NOUNS.get(known.kind)} like the rest of its column")
            values.append(fault if row in unreadable else None)
        elif known.kind == "time" and len(set(found)) > 1:
            values.append(NoValue("could be two dates. Write it as 2024-01-31"))
        else:
            values.append(found[0])
    return values
