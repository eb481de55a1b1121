"""Puts a detector's explanations into words, such as `fee 900 (typical 14.2)`."""

import datetime
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from .._estimator import Column
from .._sampling import Rows
from .._tables import Array
from ..detector import Detector
from ..files.display import cell_text, printable, rounded
from ..report.findings import Reason

# A second column is named if its share of the blame is at least this much of the first one's.
_SHARED_BLAME = 0.5
_LONGEST_LEVEL = 40
_EPOCH = datetime.datetime(1970, 1, 1)


def detector_reasons(
    detector: Detector, features: pl.DataFrame, rows: Rows, *, trained_on_them: bool = False
) -> list[Reason]:
    explanation = (detector._explain_own if trained_on_them else detector.explain)(features[rows])
    by_name = hasattr(detector, "feature_names_in_")
    wordings = {}
    for position, column in enumerate(explanation.columns):
        if column.left_out:
            continue
        cells = features.get_column(column.name) if by_name else features.to_series(position)
        wordings[position] = _Wording(column, cells, trained_on_them)
    return [
        _reason(wordings, row, shares, typical)
        for row, shares, typical in zip(
            rows.tolist(), explanation.contribution, explanation.typical_numbers, strict=True
        )
    ]


def _reason(wordings: dict[int, "_Wording"], row: int, shares: Array, typical: Array) -> Reason:
    phrases = {
        wordings[c].cells.name: phrase
        for c in np.argsort(-shares, kind="stable")[:2].tolist()
        if shares[c] > 0 and shares[c] >= _SHARED_BLAME * shares.max()
        if (phrase := wordings[c].phrase(row, float(typical[c])))
    }
    return Reason(" and ".join(phrases.values()) or "no single column stands out", tuple(phrases))


class _Wording:
    """Describes the cells of one column."""

    def __init__(self, column: Column, cells: pl.Series, trained_on_them: bool) -> None:
        self.column, self.cells = column, cells
        self.trained_on_them = trained_on_them

    @cached_property
    def known_levels(self) -> set[str]:
        pairs = zip(self.column.levels, self.column.counts, strict=True)
        return {level for level, count in pairs if count > 1 or not self.trained_on_them}

    def phrase(self, row: int, typical: float) -> str:
        """Empty if the cell is just what is typical, which would explain nothing."""
        cell = self.cells[row]
        found, usual = cell_text(cell), self._typical(typical, cell)
        if found == usual:
            return ""
        remark = f"typical {printable(usual, _LONGEST_LEVEL)}"
        if cell is None:
            found = "is missing"
        elif self.column.kind == "category" and found not in self.known_levels:
            remark = f"{'in no other row' if self.trained_on_them else 'never seen'}; {remark}"
        return f"{self.cells.name} {printable(found, _LONGEST_LEVEL)} ({remark})"

    def _typical(self, value: float, cell: Any) -> str:
        dtype = self.cells.dtype
        if self.column.kind == "category":
            return self.column.levels[int(value)]
        if self.column.kind == "boolean":
            return cell_text(value >= 0.5)
        if not dtype.is_temporal():
            whole = dtype.is_integer() and round(value) != cell
            spread = np.inf if cell is None else abs(cell - value)
            return str(round(value)) if whole else rounded(value, spread)
        if dtype == pl.Duration:
            return cell_text(datetime.timedelta(seconds=round(value)))
        if dtype == pl.Date:
            return cell_text(_EPOCH.date() + datetime.timedelta(days=round(value / 86400)))
        moment = _EPOCH + datetime.timedelta(minutes=round(value / 60))
        return cell_text(moment.time() if dtype == pl.Time else moment)
