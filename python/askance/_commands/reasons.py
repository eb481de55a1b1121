"""Puts a detector's explanations into words: `amount 900, usually 80 to 110 for this vendor`."""

import datetime
from collections.abc import Collection
from functools import cached_property

import numpy as np
import polars as pl

from .._core import folded_level
from .._inputs import Input
from .._inputs.notes import NOUNS
from .._sampling import Rows
from .._tables import Array, to_columns
from ..detector import Detector
from ..explanation import Explanation
from ..files.display import cell_text, counted, printable, rounded
from ..files.errors import quoted
from ..report.scored_rows import CellFinding, Reason

_MAX_CITED = 2
# A column is cited if its attribution is at least this much of the leading column's, and a second
# one if it has this much of the first cited.
_MIN_SHARE, _MIN_SECOND_SHARE = 0.2, 0.5
# "112, usually 80 to 110" explains nothing. In widths of the usual range.
_MIN_EXCESS = 0.15
# Where there is no range, so small a relative difference is not seen at a glance.
_MIN_DIFFERENCE = 0.1
# A time or a latitude has no meaningful zero, so only its attribution can say that it stands out.
_MIN_TIME_SHARE, _SOLE_SHARE = 0.5, 0.9
_RARE_LEVEL_ROWS = 5
_LONGEST_LEVEL = 40
_EPOCH = datetime.datetime(1970, 1, 1)
_FIRST_SECOND = (datetime.datetime.min - _EPOCH).total_seconds()
_LAST_MINUTE = (datetime.datetime(9999, 12, 31, 23, 59) - _EPOCH).total_seconds()


def detector_reasons(
    detector: Detector,
    features: Input,
    rows: Rows,
    *,
    trained_on_them: bool = False,
    absent: Collection[str] = (),
) -> list[Reason]:
    """The columns `absent` were filled in, so nothing is said of them."""
    features = features[rows]
    explanation = detector.explain(features)
    by_name = features.named and hasattr(detector, "feature_names_in_")
    own = [column.name for column in explanation.columns]
    names = dict(zip(own, own if by_name else features.typed.columns, strict=True))
    names = {known: name for known, name in names.items() if name not in absent}
    wordings = {
        position: _Wording(explanation, position, features, names, trained_on_them)
        for position, column in enumerate(explanation.columns)
        if not column.left_out and column.name in names
    }
    suspect = [c for c in wordings if wordings[c].name in features.source.unreadable]
    return [_reason(wordings, suspect, *pair) for pair in enumerate(explanation.contribution)]


def _reason(wordings: dict[int, "_Wording"], suspect: list[int], row: int, shares: Array) -> Reason:
    """An unreadable cell is always named, since nothing else about its row is as certain."""
    unreadable = [c for c in suspect if wordings[c].unreadable[row] is not None]
    leading = np.flatnonzero((shares > 0) & (shares >= _MIN_SHARE * shares.max()))
    ranked = [c for c in leading[np.argsort(-shares[leading], kind="stable")] if c in wordings]
    cells: list[CellFinding] = []
    for c in dict.fromkeys(unreadable + ranked):
        enough = len(cells) >= _MAX_CITED or (
            cells and shares[c] < _MIN_SECOND_SHARE * cells[0].confidence
        )
        if enough and c not in unreadable:
            break
        if cell := wordings[c].finding(row, float(shares[c])):
            cells.append(cell)
    if cells:
        return Reason("; ".join(cell.reason for cell in cells), tuple(cells))
    text = "no single column stands out"
    if len(ranked) > 1:
        text += f", but {wordings[ranked[0]].name} and {wordings[ranked[1]].name} do together"
    return Reason(text, (CellFinding(None, None, None, "combination", 0.0, text),))


class _Wording:
    """Describes the cells of one column."""

    def __init__(
        self, explanation: Explanation, position: int, rows: Input, names: dict[str, str], own: bool
    ) -> None:
        self.column, self.rows, self.own = explanation.columns[position], rows, own
        self.name = names[self.column.name]
        self.cells = rows.typed.get_column(self.name)
        self.usual = [a[:, position] for a in (explanation.low, explanation.high)]
        self.typical = explanation.typical_numbers[:, position]
        predictor = names.get(explanation.main_predictors[position] or "")
        self.given = "" if predictor is None else f" for this {predictor}"

    @cached_property
    def unreadable(self) -> pl.Series:
        return self.rows.unreadable_text(self.name)

    @cached_property
    def numbers(self) -> Array:
        """In the terms of `typical`."""
        cells = self.cells.cast(pl.Duration("us")) if self.cells.dtype == pl.Time else self.cells
        return np.asarray(to_columns({"": cells}).cells[0][1].values, dtype=np.float64)

    @cached_property
    def level_counts(self) -> dict[str, int]:
        return dict(zip(map(folded_level, self.column.levels), self.column.counts, strict=True))

    def finding(self, row: int, share: float) -> CellFinding | None:
        """None if the cell is as usual, or so nearly that citing it would explain nothing."""
        name, cell, kind = self.name, self.cells[row], self.column.kind
        expected, usual = self._usual(row)
        usually = f"usually {printable(usual, 2 * _LONGEST_LEVEL)}{self.given}"
        if cell is None and (text := self.unreadable[row]) is not None:
            reason = f"{name} {quoted(text)} is not {NOUNS[kind]}, {usually}"
            return CellFinding(name, text, expected, "unreadable", 1.0, reason)
        if cell is None:
            reason = f"{name} is missing, {usually}"
            return CellFinding(name, None, expected, "missing", share, reason)
        value, fault, remark = cell_text(cell), "unusual", ""
        if kind == "category":
            others = self.level_counts.get(folded_level(value), 0) - self.own
            if others <= 0:
                fault, remark = "new level", " is in no other row" if self.own else " is new"
            elif others + self.own <= _RARE_LEVEL_ROWS:
                remark = f" is in only {counted(others + self.own, 'row')}"
        if folded_level(value) == folded_level(expected) or (
            kind in ("number", "time") and not self._stands_out(row, share)
        ):
            return None
        if fault == "new level":
            # Its predictor is often as new, and then nothing is usual for it.
            usually = usually.removesuffix(self.given)
        reason = f"{name} {printable(value, _LONGEST_LEVEL)}{remark}, {usually}"
        return CellFinding(name, value, expected, fault, share, reason)

    def _stands_out(self, row: int, share: float) -> bool:
        value, (low, high) = self.numbers[row], (ends[row] for ends in self.usual)
        if np.isnan(low):
            if self.column.kind == "time":
                return share > _MIN_TIME_SHARE
            seen = abs(value - self.typical[row]) > _MIN_DIFFERENCE * abs(value)
            return bool(seen or share > _SOLE_SHARE)
        beyond = max(low - value, value - high) > _MIN_EXCESS * (high - low)
        return bool(beyond) and self._text(value, high - low) not in self._ends(low, high)

    def _usual(self, row: int) -> tuple[str, str]:
        """The typical value, and the usual range if there is one."""
        typical, (low, high) = float(self.typical[row]), (ends[row] for ends in self.usual)
        if np.isnan(typical):
            return "", "missing"
        if self.column.kind == "category":
            return (level := self.column.levels[int(typical)]), level
        if self.column.kind == "boolean":
            return (truth := cell_text(typical >= 0.5)), truth
        if np.isnan(low):
            expected = self._text(typical, abs(self.numbers[row] - typical))
            return expected, f"about {expected}"
        return self._text(typical, high - low), " to ".join(dict.fromkeys(self._ends(low, high)))

    def _ends(self, low: float, high: float) -> tuple[str, str]:
        return self._text(low, high - low), self._text(high, high - low)

    def _text(self, value: float, spread: float) -> str:
        dtype = self.cells.dtype
        if not dtype.is_temporal():
            return str(round(value)) if dtype.is_integer() else rounded(float(value), spread)
        if dtype == pl.Duration:
            return cell_text(datetime.timedelta(seconds=round(value)))
        # Rounding, or a range around 9999-12-31, would pass the end of the calendar.
        value = min(max(value, _FIRST_SECOND), _LAST_MINUTE)
        if dtype == pl.Date:
            value = min(value, _LAST_MINUTE // 86400 * 86400)
            return cell_text(_EPOCH.date() + datetime.timedelta(days=round(value / 86400)))
        moment = _EPOCH + datetime.timedelta(minutes=round(value / 60))
        return cell_text(moment.time() if dtype == pl.Time else moment)
