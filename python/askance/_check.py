"""`askance.check`: the cells of a table that are probably wrong."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from . import _core
from ._column_format import ColumnFormat
from ._commands.checking import check_table
from ._commands.defaults import TOP_ROWS
from ._commands.streaming import NOWHERE, Destination, Sample
from ._commands.training import FitSettings, _listed
from ._estimator import Names
from ._findings import Findings
from ._inputs import Input, Reader, open_table
from ._inputs.reader import is_path
from ._running import Seed, options_json, seed_of, threads_of
from ._tables import TableLike, to_table
from ._warnings import keeps_notes
from .files.names import SAVED_INDEX

FIX_CONFIDENCE = 0.9
"""A correction is made if it is at least this likely to be exactly right."""

_ENGINE_SCHEMA = pl.Schema(
    {"row": pl.Int64, "column": pl.Int64}
    | dict.fromkeys(("value", "expected", "kind"), pl.String)
    | {"confidence": pl.Float64, "reason": pl.String, "fix_confidence": pl.Float64}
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
    top: int = TOP_ROWS,
    **flags: Any,
) -> Findings:
    """Finds the cells that are probably wrong, and what they should be. It needs no labels.

    Parameters
    ----------
    table : any table, or the path of a file, which may be larger than memory.
    normal : a table or a path whose rows say what is usual. By default `table` itself does.
    ignore, categorical, random_state, n_jobs : as for `Detector`.
    output : a file to write the cells to.
    fixed : a file to write a copy of the table to, with the corrections that are at least 90%
        likely to be exactly right. `table` itself is never changed.
    top : how many of the surest rows to keep for printing.
    **flags : for reading files, as for `read_table`.

    Returns
    -------
    `Findings`. Its `cells` has each cell's `row`, `column`, `value`, `expected` value, `kind`,
    `confidence` (the chance that it is wrong) and `reason`. A repeated row has no column.

    Examples
    --------
    >>> found = askance.check("orders.csv")
    >>> found.causes
    >>> found.cells.sort("confidence", descending=True).head(20)
    """
    settings = FitSettings(ignore, categorical, random_state, n_jobs)
    cells = Destination.checked(output, table, normal)
    copy = Destination.checked(fixed, table, normal, None if output == "-" else output)
    return TableCheck(table, normal, settings, flags).findings(cells, copy, top)


class CheckedPart(NamedTuple):
    rows: Input
    cells: pl.DataFrame
    """As `Findings.cells`, and `fix_confidence`: the chance that `expected` is exactly right."""

    def corrections(self, confidence: float = FIX_CONFIDENCE) -> pl.DataFrame:
        return self.cells.filter(pl.col("fix_confidence") >= confidence)

    def corrected(self, confidence: float = FIX_CONFIDENCE) -> pl.DataFrame:
        """The rows as they were written, with the corrections. Every column keeps its type."""
        frame = self.rows.original
        for (name,), cells in _among(self.rows, self.corrections(confidence)).group_by("column"):
            column = frame.get_column(name)
            values = _as_type(cells["expected"], column.dtype)
            fits = values.is_not_null()
            rows, values = cells["row"].filter(fits), values.filter(fits)
            sources = pl.int_range(len(column), eager=True).scatter(
                rows, pl.int_range(len(rows), eager=True) + len(column)
            )
            frame = frame.with_columns(pl.concat([column, values]).gather(sources))
        return frame


class TableCheck:
    """Learns from a sample of a table, and then checks it one part at a time."""

    def __init__(
        self, table: TableLike, normal: TableLike, settings: FitSettings, flags: Mapping[str, Any]
    ) -> None:
        self.inputs = [str(given) for given in (table, normal) if is_path(given)]
        self._run = _core.Run(threads_of(settings.n_jobs), None)
        settings = settings._replace(random_state=seed_of(settings.random_state))
        self.normal = None if normal is None else _surveyed(normal, None, settings, flags)[1]
        expected = None if self.normal is None else self.normal.source.formats
        self.reader, self.sample = _surveyed(table, expected, settings, flags)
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
                pl.col("value", "expected").replace("", None),
                column=names.gather(cells["column"] + 1),
            )
            yield CheckedPart(part, cells)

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


def _among(rows: Input, cells: pl.DataFrame) -> pl.DataFrame:
    """The cells, with `row` as a position among these rows and not in the whole table."""
    return cells.with_columns(row=np.searchsorted(rows.source.positions, cells["row"].to_numpy()))


def _as_type(texts: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Null where a text is no value of that type."""
    if isinstance(dtype, pl.Datetime):
        times = texts.str.pad_end(19, "_").str.replace("_{9}$", " 00:00:00")
        parsed = times.str.to_datetime("%Y-%m-%d %H:%M:%S", time_zone="UTC", strict=False)
        return parsed.cast(dtype)
    if dtype == pl.Boolean:
        return texts.replace_strict({"true": True, "false": False}, default=None)
    if dtype.is_numeric() or dtype in (pl.String, pl.Date, pl.Categorical, pl.Enum):
        return texts.cast(dtype, strict=False)
    return pl.repeat(None, len(texts), dtype=dtype, eager=True)
