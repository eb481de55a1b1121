"""`askance.check`: the cells of a table that are probably wrong."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import polars as pl

from . import _core
from ._column_format import ColumnFormat
from ._commands.checking import check_table
from ._commands.defaults import TOP_ROWS
from ._commands.streaming import NOWHERE, Destination, Sample
from ._commands.training import FitSettings, _listed
from ._corrections import Corrector, Review
from ._estimator import Names
from ._findings import Findings
from ._inputs import Input, Reader, open_table
from ._inputs.reader import is_path, refuse_forked_child
from ._running import Seed, options_json, seed_of, threads_of
from ._tables import TableLike, to_table
from ._warnings import keeps_notes
from .files.names import SAVED_INDEX
from .files.patching import check_copy_output

_ENGINE_SCHEMA = pl.Schema(
    {"row": pl.Int64, "column": pl.Int64}
    | dict.fromkeys(("value", "expected", "kind"), pl.String)
    | {"confidence": pl.Float64, "reason": pl.String, "fix_confidence": pl.Float64}
    | {"repaired": pl.String}
)


@keeps_notes
def check(
    table: TableLike,
    normal: TableLike = None,
    *,
    ignore: Names = None,
    categorical: Names = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
    output: str | os.PathLike[str] | None = None,
    fixed: str | os.PathLike[str] | None = None,
    review: TableLike = None,
    top: int = TOP_ROWS,
    **flags: Any,
) -> Findings:
    """Finds the cells that are probably wrong, and what they should be. It needs no labels.

    Parameters
    ----------
    table : any table, or the path of a file, which may be larger than memory.
    normal : a table or a path whose rows say what is usual. By default `table` itself does.
    ignore, categorical, random_state, n_jobs : as for `Detector`.
    output : a file to write the cells to, with an empty `verdict` column for a review.
    fixed : a file to write a copy of the table to. Only the form of its cells is repaired, such as
        a stray space, and what `review` approves. `table` itself is never changed.
    review : cells that were found, as a table or a path, with a `verdict` of "fix" or "right". A
        cell to fix gets its `expected` value, if it still holds the `value` that was reviewed.
    top : how many of the surest rows to keep for printing.
    **flags : for reading files, as for `read_table`.

    Returns
    -------
    `Findings`. Its `cells` has each cell's `row`, `column`, `value`, `expected` value, `kind`,
    `confidence` (the chance that it is wrong) and `reason`. A repeated row has no column. With
    `fixed`, its `changes` lists what the copy changed.

    Examples
    --------
    >>> found = askance.check("orders.csv")
    >>> found.causes
    >>> found.cells.sort("confidence", descending=True).head(20)
    """
    refuse_forked_child()
    settings = FitSettings(ignore, categorical, random_state, n_jobs)
    cells = Destination.checked(output, table, normal, review)
    copy = Destination(None if fixed is None else os.fspath(fixed), cells.inputs)
    if copy.path is not None:
        others = [*copy.inputs, cells.path] if cells.path and cells.path != "-" else copy.inputs
        check_copy_output(copy.path, os.fspath(table) if is_path(table) else None, others)
    return TableCheck(table, normal, settings, flags, review).findings(cells, copy, top)


class CheckedPart(NamedTuple):
    rows: Input
    cells: pl.DataFrame
    """As `Findings.cells`; `fix_confidence`, the chance that `expected` is exactly right; and
    `repaired`, the same value in its column's usual form."""


class TableCheck:
    """Learns from a sample of a table, and then checks it one part at a time."""

    def __init__(
        self,
        table: TableLike,
        normal: TableLike,
        settings: FitSettings,
        flags: Mapping[str, Any],
        review: TableLike = None,
    ) -> None:
        self.inputs = [str(given) for given in (table, normal, review) if is_path(given)]
        verdicts = Review(review)
        self._run = _core.Run(threads_of(settings.n_jobs), None)
        settings = settings._replace(random_state=seed_of(settings.random_state))
        self.normal = None if normal is None else _surveyed(normal, None, settings, flags)[1]
        expected = None if self.normal is None else self.normal.source.formats
        self.reader, self.sample = _surveyed(table, expected, settings, flags)
        encoding = self.reader.file.layout.encoding if self.reader.file else "utf-8"
        self.corrector = Corrector(verdicts, self.sample, encoding)
        self._cells = cells = to_table(self.sample, as_written=True)
        usual = None if self.normal is None else to_table(self.normal, as_written=True)
        options = settings.for_table(self.sample)
        options["ignore"] += filter(SAVED_INDEX.fullmatch, self.sample.typed.columns)
        del options["n_jobs"]
        self._checker = _core.Checker.fit(self._run, cells, usual, options_json(options, cells))

    def parts(self) -> Iterator[CheckedPart]:
        """One pass over the table."""
        self._checker.restart()
        for part in self.reader.parts():
            sampled = self.reader.in_memory and len(part) == len(self.sample)
            written = self._cells if sampled else to_table(part, as_written=True)
            found = self._checker.check_next(self._run, written)
            names = pl.Series([None, *part.typed.columns], dtype=pl.String)
            cells = pl.DataFrame(found, _ENGINE_SCHEMA)
            cells = cells.with_columns(
                pl.col("value", "expected", "repaired").replace("", None),
                column=names.gather(cells["column"] + 1),
            )
            yield CheckedPart(part, self.corrector.unreviewed(part, cells))

    def findings(
        self, output: Destination = NOWHERE, fixed: Destination = NOWHERE, top: int = TOP_ROWS
    ) -> Findings:
        return check_table(self, output, fixed, top)


def _surveyed(
    table: TableLike,
    expected: Mapping[str, ColumnFormat] | None,
    settings: FitSettings,
    flags: Mapping[str, Any],
) -> tuple[Reader, Input]:
    """A column that can be read in two ways, such as 01/02/2024, is checked as text."""
    levels = _listed(settings.ignore) + _listed(settings.categorical)
    reader = open_table(table, expected, levels, ambiguous_as_levels=True, **flags)
    seed = seed_of(settings.random_state)
    return reader, reader.survey(lambda: Sample(seed, _core.Checker.SAMPLE_ROWS)).kept()
