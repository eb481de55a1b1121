"""Puts a detector's explanations into words, such as `fee 900 (typical 14.2)`."""

import datetime
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from .._core import folded_level
from .._estimator import Column
from .._inputs import Input
from .._inputs.notes import NOUNS
from .._sampling import Rows
from .._tables import Array
from ..detector import Detector
from ..files.display import cell_text, printable, rounded
from ..files.errors import quoted
from ..report.scored_rows import CellFinding, Reason

# A second column is named if its attribution is at least this much of the first one's.
_MIN_SECOND_SHARE = 0.5
_LONGEST_LEVEL = 40
_EPOCH = datetime.datetime(1970, 1, 1)


def detector_reasons(
    detector: Detector, features: Input, rows: Rows, *, trained_on_them: bool = False
) -> list[Reason]:
    features = features[rows]
    explanation = detector.explain(features)
    by_name = features.named and hasattr(detector, "feature_names_in_")
    names = [c.name for c in explanation.columns] if by_name else features.typed.columns
    wordings = {
        position: _Wording(column, features, names[position], trained_on_them)
        for position, column in enumerate(explanation.columns)
        if not column.left_out
    }
    suspect = [c for c in wordings if names[c] in features.source.unreadable]
    pairs = zip(explanation.contribution, explanation.typical_numbers, strict=True)
    return [_reason(wordings, suspect, row, *pair) for row, pair in enumerate(pairs)]


def _reason(
    wordings: dict[int, "_Wording"], suspect: list[int], row: int, shares: Array, typical: Array
) -> Reason:
    """An unreadable cell is always named, since nothing else about its row is as certain."""
    unreadable = [c for c in suspect if wordings[c].unreadable[row] is not None]
    leading = [
        c
        for c in np.argsort(-shares, kind="stable")[:2].tolist()
        if shares[c] > 0 and shares[c] >= _MIN_SECOND_SHARE * shares.max()
    ]
    cells = tuple(
        cell
        for c in dict.fromkeys(unreadable + leading)
        if (cell := wordings[c].finding(row, float(typical[c]), float(shares[c])))
    )
    return Reason(" and ".join(c.reason for c in cells) or "no single column stands out", cells)


class _Wording:
    """Describes the cells of one column."""

    def __init__(self, column: Column, rows: Input, name: str, trained_on_them: bool) -> None:
        self.column, self.rows, self.cells = column, rows, rows.typed.get_column(name)
        self.trained_on_them = trained_on_them

    @cached_property
    def unreadable(self) -> pl.Series:
        return self.rows.unreadable_text(self.cells.name)

    @cached_property
    def known_levels(self) -> set[str]:
        pairs = zip(self.column.levels, self.column.counts, strict=True)
        return {folded_level(level) for level, n in pairs if n > 1 or not self.trained_on_them}

    def finding(self, row: int, typical: float, share: float) -> CellFinding | None:
        """None if the cell is just what is typical, which would explain nothing."""
        name, cell = self.cells.name, self.cells[row]
        value, usual = cell_text(cell), self._typical(typical, cell)
        if value == usual:
            return None
        remark = f"typical {printable(usual, _LONGEST_LEVEL)}"
        if cell is None and (text := self.unreadable[row]) is not None:
            reason = f"{name} {quoted(text)} is not {NOUNS[self.column.kind]} ({remark})"
            return CellFinding(name, text, usual, "unreadable", 1.0, reason)
        if cell is None:
            return CellFinding(name, None, usual, "missing", share, f"{name} is missing ({remark})")
        kind = "unusual"
        if self.column.kind == "category" and folded_level(value) not in self.known_levels:
            kind = "new level"
            remark = f"{'in no other row' if self.trained_on_them else 'never seen'}; {remark}"
        reason = f"{name} {printable(value, _LONGEST_LEVEL)} ({remark})"
        return CellFinding(name, value, usual, kind, share, reason)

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
