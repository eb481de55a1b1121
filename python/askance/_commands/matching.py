"""Lets a model judge a table that has lost, gained or renamed some columns."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from .._estimator import Column
from .._inputs import Input
from .._names import ColumnChange, column_changes
from .._sampling import Rows
from .._tables import Array
from ..detector import Detector

# Each round of filling costs an explanation of every row.
_MAX_ROUNDS = 8
# A second sweep refines a time, and lets each column follow the others' new values.
_SWEEPS = 2
_MAX_LEVELS = 8
_SUSPECTS_AT_ONCE = 2000
# No column model predicts a time, so it is searched for, from an hour to 45 years away.
_TIME_STEPS = 3600 * np.r_[1, 2, 4, 8, 12, 24 * np.unique(np.round(2 ** np.arange(0, 14.1, 0.5)))]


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
    each other too. A row stays flagged only if other plausible values leave it strange as well.
    """
    if not (absent := absent_columns(model, table)):
        return table
    places = [place for place, column in enumerate(model.columns_) if column.name in absent]
    filling = _Filling(model, table, {place: np.full(len(table), np.nan) for place in places})
    if isinstance(model, Detector):
        for some in np.array_split(places, min(len(places), _MAX_ROUNDS)):
            typical = model.explain(filling.features()).typical_numbers
            filling.numbers.update({place: typical[:, place].copy() for place in some.tolist()})
        suspects = np.arange(len(table))
        for place in places * _SWEEPS:
            p_values = model.p_value(filling.take(suspects).features())
            if not len(suspects := suspects[p_values <= model.alpha]):
                break
            for first in range(0, len(suspects), _SUSPECTS_AT_ONCE):
                some = suspects[first : first + _SUSPECTS_AT_ONCE]
                filling.numbers[place][some] = filling.take(some).least_strange(place)
    return filling.rows()


class _Filling(NamedTuple):
    model: Any
    table: Input
    numbers: dict[int, Array]
    """For each absent column's place in the model, its cells in the terms of `typical_numbers`."""

    def take(self, rows: Rows) -> "_Filling":
        numbers = {place: cells[rows] for place, cells in self.numbers.items()}
        return _Filling(self.model, self.table.without_original()[rows], numbers)

    def rows(self) -> Input:
        columns, known = self.model.columns_, self.model.column_formats_
        cells = {columns[p].name: _cells(columns[p], values) for p, values in self.numbers.items()}
        formats = {**self.table.source.formats, **{name: known[name] for name in cells}}
        typed = pl.DataFrame(self.table.typed.to_dict() | cells)
        return replace(self.table, source=replace(self.table.source, typed=typed, formats=formats))

    def features(self) -> Input:
        return self.rows().features_for(self.model)

    def least_strange(self, place: int) -> Array:
        """For each row, the best of the column's present value and some others."""
        column, now = self.model.columns_[place], self.numbers[place]
        explained = self.model.explain(self.features())
        others = [explained.typical_numbers[:, place]]
        if column.kind == "number":
            others += [explained.low[:, place], explained.high[:, place]]
        elif column.kind == "time":
            others = [now + step for step in (*_TIME_STEPS, *-_TIME_STEPS)]
        else:
            levels = min(len(column.levels), _MAX_LEVELS) if column.kind == "category" else 2
            others += [np.full(len(now), float(level)) for level in range(levels)]
        tried = np.array([now, *(np.where(np.isnan(other), now, other) for other in others)])
        trial = self.take(np.tile(np.arange(len(now)), len(tried)))
        trial.numbers[place] = tried.ravel()
        best = self.model.anomaly_score(trial.features()).reshape(tried.shape).argmin(axis=0)
        return np.asarray(tried[best, np.arange(len(now))])


def _cells(column: Column, numbers: Array) -> pl.Series:
    values = pl.Series(np.ascontiguousarray(numbers), nan_to_null=True)
    if column.kind == "category":
        return pl.Series(column.levels, dtype=pl.String).gather(values.cast(pl.UInt32))
    if column.kind == "time":
        return (values * 1e6).cast(pl.Int64).cast(pl.Datetime("us"))
    return values >= 0.5 if column.kind == "boolean" else values
