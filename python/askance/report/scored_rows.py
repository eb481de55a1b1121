"""What was found about a table's rows, as a terminal, an output file and a page all show it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .._sampling import Rows
from .._tables import Array
from ..files import Source
from ..files.display import counted, rounded


class Totals(NamedTuple):
    rows: int
    scored: int
    flagged: int

    def far_above(self, alpha: float) -> bool:
        """A few hundred calibration rows can leave the true rate at twice `alpha`, so this asks for
        three times as many as expected, and for three standard deviations and two rows more."""
        expected = alpha * self.scored
        return bool(self.flagged > 3 * expected + 3 * expected**0.5 + 2)


class CellFinding(NamedTuple):
    """A row of `Findings.cells`, but for the row's position."""

    column: str | None
    """None for the row as a whole."""
    value: str | None
    expected: str | None
    kind: str
    confidence: float
    reason: str


class Reason(NamedTuple):
    text: str = ""
    cells: tuple[CellFinding, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(cell.column for cell in self.cells if cell.column is not None)


@dataclass(frozen=True)
class ScoredRows:
    source: Source
    scores: Array
    """Higher is stranger. NaN for a row that cannot be scored."""
    p_values: Array | None = None
    """None for a model that only ranks."""
    alpha: float = 0.0
    explain: Callable[[Rows], list[Reason]] | None = None
    """Costs more than scoring, so it is asked only about rows that are shown or flagged."""
    identifier: str | None = None
    """The column by which the user knows a row."""
    stated_threshold: float | None = None
    whole: Totals | None = None
    """Of the table, if `source` holds only its strangest rows and a random share of the others."""
    marked: NDArray[np.bool_] | None = None
    """The flagged rows, where no p-value decides that."""
    answers: pl.DataFrame | None = None
    """Of a model of a target: the columns that `predict` adds."""

    def take(self, rows: Rows) -> "ScoredRows":
        return replace(
            self,
            source=self.source.take(rows),
            scores=self.scores[rows],
            p_values=None if self.p_values is None else self.p_values[rows],
            explain=self.explain and (lambda chosen: self.reasons(rows[chosen])),
        )

    @property
    def totals(self) -> Totals:
        scored = int(np.count_nonzero(~np.isnan(self.scores)))
        return self.whole or Totals(len(self.scores), scored, int(self.flagged.sum()))

    @property
    def flagged(self) -> NDArray[np.bool_]:
        if self.p_values is None:
            return np.zeros(len(self.scores), dtype=bool) if self.marked is None else self.marked
        return self.p_values <= self.alpha

    @property
    def far_above_alpha(self) -> bool:
        return self.p_values is not None and self.totals.far_above(self.alpha)

    @property
    def threshold(self) -> float | None:
        """The model's own, or else the lowest score that was flagged."""
        if self.stated_threshold is not None or not self.flagged.any():
            return self.stated_threshold
        return float(self.scores[self.flagged].min())

    def strangest(self, count: int) -> Rows:
        rows = np.argsort(-self.scores, kind="stable")[:count]
        return rows[~np.isnan(self.scores[rows])]

    def reasons(self, rows: Rows) -> list[Reason]:
        return self.explain(rows) if self.explain and len(rows) else [Reason()] * len(rows)

    def summary(self) -> str:
        rows, scored, flagged = self.totals
        predicted = "" if self.answers is None else f"Predicted {counted(rows, 'row')}."
        if predicted and (self.p_values is None or not scored):
            return predicted
        if self.marked is not None:
            return f"Flagged cells in {flagged:,} of {counted(scored, 'row')}."
        if self.p_values is None:
            return f"Scored {counted(scored, 'row')}."
        text = (
            f"Flagged {flagged:,} of {counted(scored, 'row')}, "
            f"at a false-alarm rate of {100 * self.alpha:g}%."
        )
        if self.far_above_alpha:
            text += (
                f" That is {rounded(100 * flagged / scored)}%, far more than chance explains: look "
                "for a common cause, or for a change in the whole table."
            )
        return f"{predicted} {text}".lstrip()
