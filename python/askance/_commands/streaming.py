"""Scores a table one part at a time, and keeps only the rows that will be shown."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from .. import files
from .._findings import Details, Findings, by_cause
from .._inputs import Input, Reader, open_table
from .._inputs.reader import formats_of, is_path
from .._inputs.rows import empty_target
from .._sampling import Reservoir, random_keys
from .._tables import Array, TableLike
from .._warnings import warn
from ..report.scored_rows import ScoredRows, Totals
from .cluster import Workers

Scorer: TypeAlias = Callable[[Input], ScoredRows]
"""Gives a row the same findings in any part, and can be pickled."""
Page: TypeAlias = Callable[[Input, ScoredRows, pl.DataFrame], str]
"""From the strangest rows and a random share of the others, and the causes."""

_LISTED_ROWS = 200
_PLOTTED_CELLS, _MIN_PLOTTED_ROWS = 2**19, 2000


class Destination(NamedTuple):
    """Where a table is written with columns added, if anywhere."""

    path: str | None
    inputs: Sequence[str]

    @classmethod
    def checked(cls, path: str | os.PathLike[str] | None, *tables: TableLike) -> "Destination":
        inputs = [os.fspath(table) for table in tables if is_path(table)]
        if path is not None:
            files.check_table_output(os.fspath(path), inputs)
        return cls(None if path is None else os.fspath(path), inputs)

    def take(self, parts: Iterable[tuple[Input, pl.DataFrame]]) -> None:
        pairs = ((part.source, added) for part, added in parts)
        if self.path is None:
            for _ in pairs:
                pass
            return
        for note in files.write(pairs, self.path, protected=self.inputs):
            warn(note)


class Outline:
    """A digest of what any part alone cannot tell."""

    def __init__(self) -> None:
        self.rows = 0
        self.columns: set[str] = set()
        self.filled: set[str] = set()

    def add(self, part: Input) -> None:
        self.rows += len(part)
        self.columns = set(part.typed.columns)
        self.filled |= {cells.name for cells in part.typed if cells.null_count() < len(cells)}


def open_for(
    model: Any, table: TableLike, target: str | None, flags: dict[str, Any]
) -> tuple[Reader, Outline]:
    """A table that is only scored. A given target must have values."""
    reader = open_table(table, formats_of(model), **flags)
    outline = reader.survey(Outline)
    if target is not None and target in outline.columns - outline.filled:
        raise empty_target(reader.label, target)
    return reader, outline


def stream_findings(
    reader: Reader, scorer: Scorer, page: Page, output: Destination, workers: Workers, top: int
) -> Findings:
    """One pass. Reasons cost more than scores, so a large file's wait until they are needed."""
    strangest = Reservoir(max(top, _LISTED_ROWS), Input.__getitem__, Input.joined)
    plotted = Reservoir(_MIN_PLOTTED_ROWS, Input.__getitem__, Input.joined)
    totals, causes = Totals(0, 0, 0), None
    kept: list[Details] = []

    def parts() -> Iterator[tuple[Input, pl.DataFrame]]:
        nonlocal totals, causes
        answer = partial(_answer, scorer, output.path is not None or reader.in_memory)
        for part, (scores, counts, details) in workers.answered(answer, reader.parts()):
            totals = Totals(*(a + b for a, b in zip(totals, counts, strict=True)))
            strangest.add(part, np.nan_to_num(-scores, nan=np.inf))
            plotted.size = max(_PLOTTED_CELLS // part.typed.width, _MIN_PLOTTED_ROWS)
            plotted.add(part, random_keys(part.source.positions, 0))
            if details and reader.in_memory:
                kept.append(details)
            elif details:
                causes = by_cause([details.cells] if causes is None else [causes, details.cells])
            yield part, details.rows if details else pl.DataFrame()

    def scored(*reservoirs: Reservoir[Input]) -> tuple[Input, ScoredRows]:
        rows = Input.joined([reservoir.kept() for reservoir in reservoirs])
        rows = rows[np.unique(rows.source.positions, return_index=True)[1]]
        return rows, replace(scorer(rows), whole=totals)

    output.take(parts())
    return Findings(
        scored(strangest)[1],
        lambda: kept or (Details.of(scorer(part)) for part in reader.parts()),
        lambda found: page(*scored(strangest, plotted), found.causes),
        output.inputs,
        causes,
    )


def _answer(scorer: Scorer, detailed: bool, part: Input) -> tuple[Array, Totals, Details | None]:
    scored = scorer(part)
    return scored.scores, scored.totals, Details.of(scored) if detailed else None


def detector_page(model: Any, compared_with: str) -> Page:
    def page(rows: Input, scored: ScoredRows, causes: pl.DataFrame) -> str:
        from ..report.anomalies import anomaly_page  # Matplotlib is slow to import

        features = rows.features_for(model)
        return anomaly_page(rows.name, compared_with, scored, model, features, causes=causes)

    return page
