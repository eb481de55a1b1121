"""Scores a table one part at a time, and keeps only the rows that will be shown."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from .. import files
from .._column_format import ColumnFormat
from .._findings import Details, Findings, Tally
from .._inputs import Input, Reader, open_table
from .._inputs.interpretation import AS_LEVELS
from .._inputs.reader import formats_of, is_path
from .._inputs.rows import empty_target
from .._labels import kind_of
from .._names import ColumnChange
from .._sampling import Reservoir, fit_sample_size, random_keys
from .._tables import TableLike
from .._warnings import warn
from ..classifier import Classifier
from ..report.scored_rows import ScoredRows
from .cluster import Workers
from .roles import Roles

Scorer: TypeAlias = Callable[[Input], ScoredRows]
"""Gives a row the same findings in any part, and can be pickled."""
Page: TypeAlias = Callable[[Findings, Input, ScoredRows], str]
"""From the findings, and the rows to plot: the strangest, and a random share of the others."""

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


NOWHERE = Destination(None, ())


class Outline:
    """A digest of what any part alone cannot tell."""

    def __init__(self) -> None:
        self.rows = 0
        self.first: Input
        self.filled: set[str] = set()

    def add(self, part: Input) -> None:
        if not self.rows:
            self.first = part[np.arange(1)]
        self.rows += len(part)
        self.filled |= {cells.name for cells in part.typed if cells.null_count() < len(cells)}


def formats_for(model: Any, roles: Roles) -> dict[str, ColumnFormat]:
    """How to read a table for a model. It left its weights out, but they are numbers."""
    formats = {n: known for n, known in formats_of(model).items() if n not in roles.columns}
    if isinstance(model, Classifier) and kind_of(model.classes_) == "text":
        formats[roles.target or model.target_] = AS_LEVELS
    return formats | dict.fromkeys(roles.as_levels, AS_LEVELS)


def open_for(
    model: Any, table: TableLike, target: str | None, flags: dict[str, Any]
) -> tuple[Reader, Outline]:
    """A table that is only scored. A given target must have values."""
    reader = open_table(table, formats_for(model, Roles(target)), **flags)
    outline = reader.survey(Outline)
    if target is not None and target in set(outline.first.typed.columns) - outline.filled:
        raise empty_target(reader.label, target)
    return reader, outline


class Sample:
    """A digest that keeps a uniform sample of the rows, as they were written."""

    def __init__(self, seed: int, most_rows: int) -> None:
        self._seed, self._most_rows, self.whole_rows = seed, most_rows, 0
        self._rows: Reservoir[Input] = Reservoir(0, Input.__getitem__, Input.joined)

    def add(self, part: Input) -> None:
        if not self._rows.size:
            row_bytes = max(8 * part.typed.width, part.original.estimated_size() / len(part))
            self._rows.size = min(self._most_rows, fit_sample_size(row_bytes))
        self.whole_rows += len(part)
        self._rows.add(part, random_keys(part.source.positions, self._seed))

    def kept(self) -> Input:
        return self._rows.kept()


class Plotted(Reservoir[Input]):
    """A random share of a table's rows, for a page's plots."""

    def __init__(self) -> None:
        super().__init__(_MIN_PLOTTED_ROWS, Input.__getitem__, Input.joined)

    def offer(self, part: Input) -> None:
        self.size = max(_PLOTTED_CELLS // part.typed.width, _MIN_PLOTTED_ROWS)
        self.add(part, random_keys(part.source.positions, 0))


def stream_findings(
    reader: Reader,
    scorer: Scorer,
    page: Page,
    output: Destination,
    workers: Workers,
    top: int,
    changes: Sequence[ColumnChange] = (),
) -> Findings:
    """One pass."""
    tally, plotted, kept = Tally(top), Plotted(), list[Details]()

    def parts() -> Iterator[tuple[Input, pl.DataFrame]]:
        for part, details in workers.answered(partial(_answer, scorer), reader.parts()):
            tally.add(part, details)
            plotted.offer(part)
            if reader.in_memory:
                kept.append(details)
            yield part, details.rows if details.answers is None else details.answers

    output.take(parts())
    shown = tally.rows
    assert shown is not None

    def whole_page(found: Findings) -> str:
        rows = Input.joined([shown, plotted.kept()])
        rows = rows[np.unique(rows.source.positions, return_index=True)[1]]
        return page(found, rows, replace(scorer(rows), whole=tally.totals))

    def details() -> Iterable[Details]:
        return kept or (_answer(scorer, part) for part in reader.parts())

    return Findings(scorer(shown), tally, details, whole_page, output.inputs, changes)


def _answer(scorer: Scorer, part: Input) -> Details:
    return Details.of(scorer(part))


def detector_page(model: Any, compared_with: str) -> Page:
    def page(found: Findings, rows: Input, plotted: ScoredRows) -> str:
        from ..report.anomalies import anomaly_page  # Matplotlib is slow to import

        return anomaly_page(rows.name, compared_with, found, plotted, model)

    return page
