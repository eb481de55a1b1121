"""The pass of `askance.check` over a table: its findings, and the files that it writes."""

import pickle
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, TYPE_CHECKING

import numpy as np
import polars as pl

from .._causes import CELL_SCHEMA
from .._findings import Details, Findings, Tally
from .._inputs import Input
from .._inputs.text_columns import read_values
from .._names import column_changes
from .._sampling import Rows
from .._warnings import warn
from ..files.display import counted
from ..files.names import SAVED_INDEX
from ..report.scored_rows import CellFinding, Reason, ScoredRows
from .streaming import Destination

if TYPE_CHECKING:
    from .._check import CheckedPart, TableCheck

# Even an identifier has a few copies in a table that needs checking.
_MIN_DISTINCT_SHARE = 0.95


def check_table(check: "TableCheck", output: Destination, fixed: Destination, top: int) -> Findings:
    """One pass. The cells wait in a file meanwhile, since a writer pulls its own parts."""
    tally, kept, corrected = Tally(top), list[Details](), 0

    def parts(spool: IO[bytes]) -> Iterator[tuple[Input, pl.DataFrame]]:
        nonlocal corrected
        for part in check.parts():
            tally.add(part.rows, details := _details(part))
            if check.reader.in_memory:
                kept.append(details)
            if output.path is not None:
                pickle.dump(_numbered(part), spool)
            if fixed.path is not None:
                corrected += part.corrections().height
                yield _corrected(part), pl.DataFrame()

    with tempfile.TemporaryFile() as spool:
        fixed.take(parts(spool))
        output.take(
            (_holding(check.sample, cells, cells, frozenset()), pl.DataFrame())
            for cells in _unspooled(spool)
        )
    if fixed.path is not None:
        warn(f"Corrected {counted(corrected, 'cell')} in {fixed.path}.")

    def page(found: Findings) -> str:
        from ..report.anomalies import cells_page  # Matplotlib is slow to import

        return cells_page(check.reader.name, found)

    have = check.sample.features().typed.columns
    known = have if check.normal is None else check.normal.features().typed.columns
    changes = column_changes(
        [n for n in known if n not in have], [n for n in have if n not in known]
    )
    assert tally.rows is not None
    shown = _scored(tally.rows, tally.cells, _identifier_of(check.sample))
    return Findings(
        shown, tally, lambda: kept or map(_details, check.parts()), page, check.inputs, changes
    )


def _details(part: "CheckedPart") -> Details:
    """A row's score is the highest confidence among its cells."""
    cells = part.cells.select(list(CELL_SCHEMA))
    surest_first = cells.sort("confidence", descending=True, maintain_order=True)
    by_row = surest_first.group_by("row").agg(
        pl.col("confidence").first(), pl.col("reason").str.join("; ")
    )
    rows = pl.DataFrame({"row": part.rows.source.positions}, {"row": pl.Int64})
    rows = rows.join(by_row, "row", "left", maintain_order="left").select(
        anomaly_score=pl.col("confidence").fill_null(0),
        p_value=pl.lit(None, pl.Float64),
        is_anomaly=pl.col("confidence").is_not_null(),
        reason="reason",
    )
    return Details(rows, cells)


def _scored(table: Input, cells: pl.DataFrame, identifier: str | None) -> ScoredRows:
    found: dict[int, list[CellFinding]] = {}
    for row, *cell in cells.sort("confidence", descending=True, maintain_order=True).rows():
        found.setdefault(row, []).append(CellFinding(*cell))
    each = [found.get(row, []) for row in table.source.positions.tolist()]
    scores = np.array([row[0].confidence if row else 0.0 for row in each])
    reasons = [Reason("; ".join(cell.reason for cell in row), tuple(row)) for row in each]

    def explain(rows: Rows) -> list[Reason]:
        return [reasons[row] for row in rows]

    marked = np.array([bool(row) for row in each])
    return ScoredRows(table.source, scores, explain=explain, identifier=identifier, marked=marked)


def _identifier_of(sample: Input) -> str | None:
    """The first column of text that tells the rows apart, or a first column of whole numbers."""
    names = (
        cells.name
        for position, cells in enumerate(sample.typed)
        if cells.dtype == pl.String or (position == 0 and cells.dtype.is_integer())
        if cells.n_unique() >= _MIN_DISTINCT_SHARE * len(cells)
    )
    return next((name for name in names if not SAVED_INDEX.fullmatch(name)), None)


def _numbered(part: "CheckedPart") -> pl.DataFrame:
    source = part.rows.source
    numbers = source.row_numbers.gather(np.searchsorted(source.positions, part.cells["row"]))
    rest = pl.exclude("row")
    return part.cells.select("row", numbers.alias("file_row"), rest)


def _unspooled(spool: IO[bytes]) -> Iterator[pl.DataFrame]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)


def _corrected(part: "CheckedPart") -> Input:
    """A format that has types is written from the typed columns, so those are corrected too."""
    source, original = part.rows.source, part.corrected()
    typed = source.typed.to_dict()
    for name in source.lossless.intersection(part.corrections()["column"]):
        values = read_values(original.get_column(name).alias(""), source.formats[name])[0]
        typed[name] = values.cast(typed[name].dtype)
    return _holding(part.rows, original, pl.DataFrame(typed), source.lossless)


def _holding(
    rows: Input, original: pl.DataFrame, typed: pl.DataFrame, lossless: frozenset[str]
) -> Input:
    """Other cells, to be written in the dialect of `rows`."""
    source = replace(rows.source, original=original, typed=typed, lossless=lossless)
    return replace(rows, source=source)
