"""Why a Detector finds rows strange."""

import datetime
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._estimator import Column
from ._tables import Array


@dataclass(frozen=True)
class Explanation:
    """Why rows are strange. Each array is (rows, columns), in the order of `columns`."""

    contribution: Array
    """Each column's share of a row's strangeness. A row adds up to 1, or to 0 if nothing is."""
    typical_numbers: Array
    """`typical` as numbers: a level's position, a time's seconds since 1970, NaN if unused."""
    columns: list[Column]
    low: Array
    """With `high`, the range that holds about nine in ten of the numbers or times of rows like
    this one, in the terms of `typical_numbers`. NaN for a level, and with `effort="fast"`."""
    high: Array
    main_predictors: list[str | None]
    """For each column, the name of the one that says most about it, if one stands out."""

    @property
    def typical(self) -> NDArray[Any]:
        """What the row's other cells predict for each cell, in the column's own units.

        The array holds floats if every column is a number, and objects otherwise.
        """
        if all(column.kind == "number" for column in self.columns):
            return self.typical_numbers
        typical = np.empty(self.typical_numbers.shape, dtype=object)
        for position, column in enumerate(self.columns):
            typical[:, position] = _in_own_terms(column, self.typical_numbers[:, position])
        return typical


def _in_own_terms(column: Column, values: Array) -> NDArray[Any] | None:
    if column.left_out:
        return None
    if column.kind == "category":
        return np.array(column.levels, dtype=object).take(np.nan_to_num(values).astype(int))
    if column.kind == "time":
        return values.round().astype("datetime64[s]").astype(datetime.datetime)
    return values >= 0.5 if column.kind == "boolean" else values
