"""What was found in a table: by row, by cell and by cause."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from ._inputs import Input
from ._sampling import Rows
from .files import atomic_output
from .report.scored_rows import CellFinding, Reason, ScoredRows

_CELL_SCHEMA = pl.Schema(
    {"row": pl.Int64}
    | dict.fromkeys(("column", "value", "expected", "kind"), pl.String)
    | {"confidence": pl.Float64, "reason": pl.String}
)
_CAUSES = {
    "missing": "is missing",
    "unreadable": "cannot be read",
    "new level": "has a new level",
    "unusual": "is unusual",
    "sentinel": "has a code for unknown",
    "misspelling": "is misspelt",
    "variant": "is a variant of a common value",
    "format": "breaks the format",
    "contradiction": "contradicts its row",
    "decimal point": "has a misplaced decimal point",
    "sign": "has the wrong sign",
    "unit": "is in another unit",
    "outlier": "is far from what is expected",
    "repeated": "repeats an earlier row",
}


class Details(NamedTuple):
    """`Findings.rows` and `Findings.cells` of one part of a table."""

    rows: pl.DataFrame
    cells: pl.DataFrame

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
        return cls(pl.DataFrame(rows), pl.DataFrame(cells, _CELL_SCHEMA, orient="row"))


class Findings:
    """What `askance.detect` or `askance.check` found in a table.

    A file that is too large for memory is read again when `rows` or `cells` is first asked for.

    Examples
    --------
    >>> found = askance.detect("payments.csv")
    >>> found.causes
    >>> found.rows.with_row_index().filter("is_anomaly")
    >>> found.report("payments.html")
    """

    def __init__(
        self,
        strangest: ScoredRows,
        parts: Callable[[], Iterable[Details]],
        page: Callable[["Findings"], str],
        inputs: Sequence[str] = (),
        cells_by_cause: pl.DataFrame | None = None,
    ) -> None:
        """`strangest` has the rows to show. No report may replace one of the files `inputs`."""
        self._strangest, self._parts, self._page = strangest, parts, page
        self._inputs, self._cells_by_cause = inputs, cells_by_cause

    @classmethod
    def of_cells(cls, table: Input, cells: pl.DataFrame, inputs: Sequence[str] = ()) -> "Findings":
        """From a frame like `cells`. A row's score is the highest confidence among its cells."""
        cells = cells.select(list(_CELL_SCHEMA)).cast(_CELL_SCHEMA)
        found: dict[int, list[CellFinding]] = {}
        for row, *cell in cells.sort("confidence", descending=True, maintain_order=True).rows():
            found.setdefault(row, []).append(CellFinding(*cell))
        scores = np.zeros(len(table))
        scores[list(found)] = [row[0].confidence for row in found.values()]

        def explain(rows: Rows) -> list[Reason]:
            each = (found.get(row, []) for row in rows.tolist())
            return [Reason("; ".join(cell.reason for cell in row), tuple(row)) for row in each]

        def page(findings: Findings) -> str:
            from .report.anomalies import cells_page  # Matplotlib is slow to import

            return cells_page(table.name, scored, findings.causes)

        marked = np.isin(np.arange(len(table)), list(found))
        scored = ScoredRows(table.source, scores, explain=explain, marked=marked)
        details = [Details(Details.of(scored).rows, cells)]
        return cls(scored, lambda: details, page, [table.label, *inputs])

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

    @cached_property
    def causes(self) -> pl.DataFrame:
        """Findings that share a column and a kind, the commonest first: `cause` in words,
        `column`, `kind`, `count`, and one `example` with its `row`."""
        grouped = self._cells_by_cause
        if grouped is None:
            grouped = by_cause(part.cells for part in self._parts())
        phrase = pl.col("kind").replace_strict(
            _CAUSES, default=pl.format("({})", "kind"), return_dtype=pl.String
        )
        return grouped.sort(["count", "column", "kind"], descending=[True, False, False]).select(
            pl.concat_str("column", phrase, separator=" ", ignore_nulls=True).alias("cause"),
            *("column", "kind", "count", pl.col("reason").alias("example"), "row"),
        )

    def summary(self) -> str:
        """One sentence, such as "Flagged 12 of 1,000 rows, at a false-alarm rate of 1%."."""
        return self._strangest.summary()

    def report(self, path: str | os.PathLike[str]) -> None:
        """Writes one self-contained HTML page to `path`, whole or not at all."""
        write_page(path, self._page(self), self._inputs)

    def __repr__(self) -> str:
        return f"<Findings: {self.summary()}>"

    @cached_property
    def _details(self) -> Details:
        rows, cells = zip(*self._parts(), strict=True)
        return Details(pl.concat(rows), pl.concat(cells))


def by_cause(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Counts cells by column and kind, and keeps the surest of each. It takes its own results too,
    so that memory does not grow with the cells."""
    grouped = pl.DataFrame(schema=_CELL_SCHEMA).with_columns(count=pl.lit(1, pl.Int64))
    for cells in frames:
        counted = cells if "count" in cells else cells.with_columns(count=pl.lit(1, pl.Int64))
        grouped = (
            pl.concat([grouped, counted.select(grouped.columns)])
            .sort(["confidence", "row"], descending=[True, False])
            .group_by("column", "kind", maintain_order=True)
            .agg(pl.exclude("count").first(), pl.col("count").sum())
            .select(grouped.columns)
        )
    return grouped


def write_page(path: str | os.PathLike[str], page: str, inputs: Sequence[str]) -> None:
    with atomic_output(os.fspath(path), inputs) as file:
        file.write(page.encode())
