"""The pass of `askance.check` over a table: its findings, and the files that it writes."""

import pickle
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import polars as pl

from .._causes import CELL_SCHEMA
from .._corrections import Changes, CorrectedCopy
from .._findings import Details, Findings, Tally
from .._inputs import Input
from .._names import column_changes
from .._sampling import Rows
from .._warnings import warn
from ..files.display import counted
from ..files.names import SAVED_INDEX
from ..files.patching import Patch
from ..report.scored_rows import CellFinding, Reason, ScoredRows
from .streaming import Destination

if TYPE_CHECKING:
    from .._check import CheckedPart, TableCheck

# Even an identifier has a few copies in a table that needs checking.
_MIN_DISTINCT_SHARE = 0.95


def check_table(check: "TableCheck", output: Destination, fixed: Destination, top: int) -> Findings:
    """One pass. The cells and the patches wait in files, since a writer pulls its parts."""
    tally, kept, changes = Tally(top), list[Details](), Changes()
    copy = None if fixed.path is None else CorrectedCopy(check.reader, fixed.path, fixed.inputs)
    with tempfile.TemporaryFile() as found, tempfile.TemporaryFile() as corrections:
        for part in check.parts():
            tally.add(part.rows, details := _details(part))
            if check.reader.in_memory:
                kept.append(details)
            if copy is None and output.path is None:
                continue
            patches = check.corrector.patches(part.rows, part.cells)
            if copy is not None:
                changes.add(patches := copy.possible(patches))
                pickle.dump(patches, corrections)
            if output.path is not None:
                pickle.dump(_for_review(part, patches), found)
        if copy is not None:
            for note in check.corrector.notes() + copy.write(_unspooled(corrections)):
                warn(note)
        elif check.corrector.has_approvals:
            warn("The review's approvals change only a corrected copy; see --fixed.")
        output.take((_holding(check.sample, cells), pl.DataFrame()) for cells in _unspooled(found))

    def page(found: Findings) -> str:
        from ..report.anomalies import cells_page  # Matplotlib is slow to import

        return cells_page(check.reader.name, found)

    have = check.sample.features().typed.columns
    known = have if check.normal is None else check.normal.features().typed.columns
    columns = column_changes(
        [n for n in known if n not in have], [n for n in have if n not in known]
    )
    assert tally.rows is not None
    shown = _scored(tally.rows, tally.cells, _identifier_of(check.sample))
    findings = Findings(
        shown, tally, lambda: kept or map(_details, check.parts()), page, check.inputs, columns
    )
    if copy is not None:
        findings.corrected, findings.changes = changes.count, changes.listed()
        warn(f"Corrected {counted(changes.count, 'cell')} in {fixed.path}.")
    return findings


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


def _for_review(part: "CheckedPart", patches: list[Patch]) -> pl.DataFrame:
    source = part.rows.source
    numbers = source.row_numbers.gather(np.searchsorted(source.positions, part.cells["row"]))
    texts = {(patch.file_row, patch.column): patch.text or "" for patch in patches}
    corrections = map(texts.get, zip(numbers, part.cells["column"], strict=True))
    return part.cells.select(
        "row",
        numbers.alias("file_row"),
        pl.exclude("row", "repaired"),
        correction=pl.Series(corrections, dtype=pl.String),
        verdict=pl.lit(None, pl.String),
    )


def _unspooled(spool: IO[bytes]) -> Iterator[Any]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)


def _holding(rows: Input, cells: pl.DataFrame) -> Input:
    """Other cells, to be written in the dialect of `rows`."""
    source = replace(rows.source, original=cells, typed=cells, lossless=frozenset())
    return replace(rows, source=source)
