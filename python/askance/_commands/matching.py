"""Lets a model judge a table that has lost, gained or renamed some columns."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from .._estimator import Column
from .._inputs import Input
from .._names import ColumnChange, column_changes
from .._tables import Array
from ..detector import Detector

# Each round of filling costs an explanation of every row.
_MAX_ROUNDS = 8


def absent_columns(model: Any, table: Input) -> list[str]:
    """Those that the model uses. With most of them absent, this is the wrong table."""
    if not (table.named and hasattr(model, "feature_names_in_")):
        return []
    used = [column.name for column in model.columns_ if not column.left_out]
    absent = [name for name in used if name not in table.source.formats]
    if 2 * len(absent) > len(used):
        table.require(absent, "which the model needs")
    return absent


def changed_columns(model: Any, table: Input, besides: Collection[Any] = ()) -> list[ColumnChange]:
    """A column that the model left out is not missed. `besides` are the target and the like."""
    if not (table.named and hasattr(model, "feature_names_in_")):
        return []
    known = {*model.feature_names_in_, *besides}
    added = [name for name in table.features().typed.columns if name not in known]
    return column_changes(absent_columns(model, table), added)


def completed(model: Any, table: Input) -> Input:
    """With the absent columns holding what the rest of each row predicts.

    Left empty, they would make every row strange. They are filled in turn, so that they agree with
    each other too. The model then finds rows a little less strange than it would with the true
    cells, so false alarms do not rise.
    """
    if not (absent := absent_columns(model, table)):
        return table
    places = {column.name: place for place, column in enumerate(model.columns_)}
    formats = {**table.source.formats, **{name: model.column_formats_[name] for name in absent}}

    def holding(rows: Input, names: list[str], numbers: Array) -> Input:
        cells = {n: _cells(model.columns_[places[n]], numbers[:, places[n]]) for n in names}
        typed = pl.DataFrame(rows.typed.to_dict() | cells)
        return replace(rows, source=replace(rows.source, typed=typed, formats=formats))

    table = holding(table, absent, np.broadcast_to(np.nan, (len(table), len(places))))
    if isinstance(model, Detector):
        for names in np.array_split(absent, min(len(absent), _MAX_ROUNDS)):
            typical = model.explain(table.features_for(model)).typical_numbers
            table = holding(table, names.tolist(), typical)
    return table


def _cells(column: Column, numbers: Array) -> pl.Series:
    values = pl.Series(np.ascontiguousarray(numbers), nan_to_null=True)
    if column.kind == "category":
        return pl.Series(column.levels, dtype=pl.String).gather(values.cast(pl.UInt32))
    if column.kind == "time":
        return (values * 1e6).cast(pl.Int64).cast(pl.Datetime("us"))
    return values >= 0.5 if column.kind == "boolean" else values
