"""What was found in a table: by row, by cell and by cause."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from ._causes import CELL_SCHEMA, LISTED_ROWS, by_cause, in_words, shortlist
from ._commands.defaults import TOP_ROWS
from ._inputs import Input
from ._names import ColumnChange, changes_in_words
from ._warnings import notes_so_far
from .files import atomic_output
from .files.display import cell_text, json_ready
from .report.scored_rows import ScoredRows, Totals


class Details(NamedTuple):
    """`Findings.rows` and `Findings.cells` of one part of a table."""

    rows: pl.DataFrame
    cells: pl.DataFrame
    answers: pl.DataFrame | None = None

    @classmethod
    def of(cls, scored: ScoredRows) -> Self:
        flagged = np.flatnonzero(scored.flagged)
        reasons = scored.reasons(flagged)
        rows = {"anomaly_score": pl.Series(scored.scores, nan_to_null=True)}
        if scored.explain is not None:
            texts = pl.Series([reason.text for reason in reasons], dtype=pl.String)
            p_values = np.nan * scored.scores if scored.p_values is None else scored.p_values
            rows["p_value"] = pl.Series(p_values, nan_to_null=True)
            rows["is_anomaly"] = pl.Series(scored.flagged)
            rows["reason"] = texts.clear(len(scored.scores)).scatter(flagged, texts)
        pairs = zip(scored.source.positions[flagged].tolist(), reasons, strict=True)
        cells = [(row, *cell) for row, reason in pairs for cell in reason.cells]
        return cls(
            pl.DataFrame(rows), pl.DataFrame(cells, CELL_SCHEMA, orient="row"), scored.answers
        )


class Tally:
    """What is kept of a table that passes in parts: counts, causes, and the rows to show."""

    def __init__(self, top: int) -> None:
        self._top = top
        self.totals, self.causes = Totals(0, 0, 0), by_cause([])
        self.rows: Input | None = None
        self.cells, self._scores = pl.DataFrame(schema=CELL_SCHEMA), np.empty(0)
        self.first: list[tuple[Input, pl.DataFrame]] = []
        """The first rows, with their predictions."""

    def add(self, part: Input, details: Details) -> None:
        room = min(max(self._top, LISTED_ROWS) - self.totals.rows, len(part))
        if details.answers is not None and room > 0:
            self.first.append((part[np.arange(room)], details.answers[:room]))
        scores = details.rows["anomaly_score"]
        flagged = details.rows.get_column("is_anomaly", default=pl.Series([False])).sum()
        counts = len(part), scores.count(), int(flagged)
        self.totals = Totals(*(a + b for a, b in zip(self.totals, counts, strict=True)))
        self.causes = by_cause([self.causes, details.cells])
        rows = part if self.rows is None else Input.joined([self.rows, part])
        every, cells = (
            np.r_[self._scores, scores.to_numpy()],
            pl.concat([self.cells, details.cells]),
        )
        kept = shortlist(rows.source.positions, every, cells, self._top)
        self.rows, self._scores = rows[kept], every[kept]
        self.cells = cells.filter(np.isin(cells["row"], self.rows.source.positions))


class Findings:
    """What `askance.detect`, `askance.check` or `askance.predict` found in a table.

    A file that is too large for memory is read again when `rows` or `cells` is first asked for.

    Attributes
    ----------
    causes : findings that share a column and a kind, the commonest first: `cause` in words,
        `column`, `kind`, `count`, and one `example` with its `row`. Changed columns come first.
    changed_columns : the columns that only one of the table and its reference has, each with a
        `kind` ("absent", "added" or "renamed"), its `column` and, if it is renamed, a `new_name`.
    flagged : how many rows were flagged.
    far_above_alpha : whether that is far more than false alarms explain.
    corrected : from `check` with `fixed`, how many cells the copy changed. Otherwise None.
    changes : the first 1,000 distinct ones: `column`, `value`, `correction`, whether it was
        `approved`, the `count` of such cells, and the `file_row` of the first.
    notes : a sentence for each thing that was skipped or reinterpreted.

    Examples
    --------
    >>> found = askance.detect("payments.csv")
    >>> found.causes
    >>> found.rows.with_row_index().filter("is_anomaly")
    >>> found.report("payments.html")
    """

    def __init__(
        self,
        shown: ScoredRows,
        tally: Tally,
        parts: Callable[[], Iterable[Details]],
        page: Callable[["Findings"], str],
        inputs: Sequence[str] = (),
        changed_columns: Sequence[ColumnChange] = (),
    ) -> None:
        """`shown` are the tally's rows. No report may replace one of the files `inputs`."""
        self._shown = replace(shown, whole=tally.totals)
        self._parts, self._page, self._inputs = parts, page, inputs
        self._first = tally.first
        self.changed_columns = list(changed_columns)
        self.causes = in_words(tally.causes, changed_columns, tally.totals.rows)
        self.corrected: int | None = None
        self.changes = pl.DataFrame()
        self.notes = notes_so_far()
        self.flagged = tally.totals.flagged
        self.far_above_alpha = self._shown.far_above_alpha

    @property
    def rows(self) -> pl.DataFrame:
        """A row for each of the table's: `anomaly_score`, `p_value`, `is_anomaly`, and for a
        flagged row its `reason`."""
        return self._details.rows

    @property
    def cells(self) -> pl.DataFrame:
        """The cells to look at: `row` (its position from 0), `column`, `value` and `expected` as
        text, `kind`, `confidence` and `reason`."""
        return self._details.cells

    @property
    def predictions(self) -> pl.DataFrame | None:
        """From `predict` with a model of a target, the columns that it adds. Otherwise None."""
        return self._details.answers

    def summary(self) -> str:
        """A sentence such as "Flagged 12 of 1,000 rows, at a false-alarm rate of 1%.", and another
        if that is far more than chance explains, or if columns have changed."""
        return self._shown.summary() + changes_in_words(self.changed_columns)

    def to_dict(self, top: int = TOP_ROWS) -> dict[str, Any]:
        """What `--json` prints: the counts, all causes, and the `top` strangest flagged rows.

        Examples
        --------
        >>> askance.check("orders.csv").to_dict()["causes"][0]["cause"]
        'city is misspelt'
        """
        shown = self._shown
        rows = shown.strangest(top)
        rows = rows[shown.flagged[rows]] if shown.explain or self._first else rows
        names = shown.source.original[shown.identifier] if shown.identifier else None
        findings = [
            {
                "row": int(shown.source.positions[row]),
                "file_row": shown.source.row_numbers[row],
                "id": None if names is None else cell_text(names[row]),
                "anomaly_score": float(shown.scores[row]),
                "p_value": None if shown.p_values is None else float(shown.p_values[row]),
                "reason": reason.text,
                "cells": [cell._asdict() for cell in reason.cells],
            }
            for row, reason in zip(rows.tolist(), shown.reasons(rows), strict=True)
        ]
        predicted = {"predictions": self._first_rows()[1][:top].to_dicts()} if self._first else {}
        copied = {"corrected": self.corrected, "changes": self.changes.to_dicts()}
        facts = {
            "summary": self.summary(),
            **shown.totals._asdict(),
            "alpha": None if shown.p_values is None else shown.alpha,
            "far_above_alpha": self.far_above_alpha,
            "changed_columns": [change._asdict() for change in self.changed_columns],
            "causes": self.causes.to_dicts(),
            "findings": findings,
            **predicted,
            **({} if self.corrected is None else copied),
            "notes": self.notes,
        }
        return dict(json_ready(facts))

    def report(self, path: str | os.PathLike[str]) -> None:
        """Writes one self-contained HTML page to `path`, whole or not at all."""
        write_page(path, self._page(self), self._inputs)

    def __repr__(self) -> str:
        return f"<Findings: {self.summary()}>"

    @cached_property
    def _details(self) -> Details:
        rows, cells, answers = zip(*self._parts(), strict=True)
        return Details(
            pl.concat(rows), pl.concat(cells), pl.concat(answers) if self._first else None
        )

    def _first_rows(self) -> tuple[Input, pl.DataFrame]:
        rows, answers = zip(*self._first, strict=True)
        return Input.joined(list(rows)), pl.concat(answers)


def write_page(path: str | os.PathLike[str], page: str, inputs: Sequence[str]) -> None:
    with atomic_output(os.fspath(path), inputs) as file:
        file.write(page.encode())
