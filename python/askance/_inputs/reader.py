"""Reads a table from a file or from memory, whole or in parts, and types its columns."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, islice
from typing import Any, Protocol, TypeVar

import polars as pl

from .._column_format import ColumnFormat
from .._running import counting
from .._tables import TableLike
from .._warnings import warn
from ..files.cells import as_text
from ..files.names import numbered_name
from ..files.options import ReadOptions, read_options
from ..files.reading import TableFile, labelled
from ..files.source import RawTable, Source
from .frames import TableInMemory
from .interpretation import AS_LEVELS, Interpretation, Typed, interpret
from .notes import Unreadable
from .rows import Input, name_of, split_names
from .survey import Survey


class Digest(Protocol):
    def add(self, part: Input, /) -> None: ...


AnyDigest = TypeVar("AnyDigest", bound=Digest)


class Reader:
    """A path, "-" for standard input, or any table in memory. `survey` must come before `parts`.

    The columns in `expected` keep their kinds whatever the table suggests. Names that it lacks are
    left for the caller to miss. Whatever is skipped or reinterpreted is told in a warning.
    """

    PARTS_HELD, CELLS_HELD = 4, 2**22
    """A table of so few parts and cells is kept whole, and parsed only once."""

    def __init__(
        self,
        table: TableLike,
        options: ReadOptions,
        expected: Mapping[str, ColumnFormat],
        ambiguous_as_levels: bool,
    ) -> None:
        refuse_forked_child()
        self._ambiguous_as_levels = ambiguous_as_levels
        self._options, self._expected = options, expected
        self._table: TableFile | TableInMemory
        if is_path(table):
            self._table, self._named = TableFile(os.fspath(table), options, expected), True
        else:
            self._table = TableInMemory(table, None)
            self._named = self._table.named
        self.label = self._table.label
        self.name = name_of(self.label)
        self._found: Input | Interpretation

    @property
    def file(self) -> TableFile | None:
        return self._table if isinstance(self._table, TableFile) else None

    @property
    def in_memory(self) -> bool:
        return isinstance(self._found, Input)

    def whole(self) -> Input:
        with labelled(self.label):
            return self._only_part(RawTable.joined(list(self._table.parts())))

    def survey(self, start: Callable[[], AnyDigest]) -> AnyDigest:
        """Decides the types, and returns a digest from `start` that has been given every part."""
        with labelled(self.label), counting("Read") as count:
            raws = self._table.parts()
            top = list(islice(raws, 2))
            while self._can_hold(top) and (following := list(islice(raws, 1))):
                top.append(following.pop())
            if self._can_hold(top):
                (digest := start()).add(self._only_part(RawTable.joined(top)))
                return digest
            survey = Survey(top[0], lambda raw: self._interpret(raw)[0])
            raws = chain((top.pop(0) for _ in range(len(top))), raws)
            digest = start()
            while not survey.run(raws, lambda part: digest.add(self._input(part)), count):  # noqa: B023
                raws, digest = self._table.parts(), start()
        assert survey.found is not None
        self._found = survey.found
        self._tell(survey.notes, survey.unreadable, survey.found.formats)
        return digest

    def parts(self) -> Iterator[Input]:
        if isinstance(self._found, Input):
            yield self._found
            return
        before = 0
        with labelled(self.label), counting("Scored") as count:
            for raw in self._table.parts():
                yield self._input(self._found.apply(raw, before).source)
                count(before := before + raw.frame.height)

    def _can_hold(self, parts: list[RawTable]) -> bool:
        cells = sum(part.frame.height * part.frame.width for part in parts)
        return len(parts) == 1 or (len(parts) <= self.PARTS_HELD and cells <= self.CELLS_HELD)

    def _input(self, source: Source) -> Input:
        return Input(self.label, source, self._named)

    def _interpret(self, raw: RawTable) -> tuple[Interpretation, Typed]:
        return interpret(
            self._table.format, raw, self._options, self._expected, self._ambiguous_as_levels
        )

    def _only_part(self, raw: RawTable) -> Input:
        found, typed = self._interpret(raw)
        notes = typed.source.notes + found.notes if isinstance(self._table, TableFile) else []
        self._tell(notes, typed.unreadable, found.formats)
        self._found = self._input(typed.source)
        return self._found

    def _tell(
        self,
        notes: list[str],
        unreadable: Mapping[str, Unreadable],
        formats: Mapping[str, ColumnFormat],
    ) -> None:
        for note in notes + [cells.note(name, formats[name]) for name, cells in unreadable.items()]:
            warn(f"{self.label}: {note}")


@cache
def _first_reading_process() -> int:
    return os.getpid()


def refuse_forked_child() -> None:
    if _first_reading_process() != os.getpid():
        raise RuntimeError(
            "This process was forked from one that had read a table, and Polars would wait here "
            "for ever for threads that a fork does not copy. Start workers with "
            "multiprocessing.get_context('spawn') or 'forkserver', or fork before the first call."
        )


def is_path(table: object) -> bool:
    return isinstance(table, str | os.PathLike)


def open_table(
    table: TableLike,
    expected: Mapping[str, ColumnFormat] | None = None,
    as_levels: Iterable[object] = (),
    *,
    ambiguous_as_levels: bool = False,
    **flags: Any,
) -> Reader:
    """The columns named in `as_levels` are read as categories. With `ambiguous_as_levels`, so is
    one that can be read in two ways. `flags` are `read_table`'s."""
    names = [name for name in as_levels if isinstance(name, str)]
    levels = dict.fromkeys([*names, *split_names(names)], AS_LEVELS)
    return Reader(table, read_options(**flags), {**(expected or {}), **levels}, ambiguous_as_levels)


def formats_of(model: Any) -> dict[str, ColumnFormat]:
    """How to read a table for a model, so that a batch is typed as the training table was."""
    formats, named = {}, hasattr(model, "feature_names_in_")
    pairs = zip(model.columns_, model.column_formats_.values(), strict=True)
    for position, (column, known) in enumerate(pairs):
        for name in [column.name] if named else [column.name, numbered_name(position)]:
            if not column.left_out:
                formats[name] = known
            elif column.ignored or known.kind == "category":
                formats[name] = AS_LEVELS
    return formats


def read_table(
    path: str | os.PathLike[str], *, categorical: str | Iterable[str] = (), **flags: Any
) -> pl.DataFrame:
    """Reads a table as the command line does: as it was saved, with its columns typed.

    Whatever is skipped or reinterpreted is told in an `AskanceWarning`.

    Parameters
    ----------
    path : a CSV, TSV, Parquet, JSON Lines, Excel, ods or .npy file, a Parquet folder, or "-".
    categorical : columns to keep as categories, whatever they look like.
    **flags : the command line's flags for reading, each worked out from the file by default:
        `format`, `separator`, `decimal`, `encoding`, `header`, `header_rows`, `skip_rows`,
        `last_row`, `date_order`, `sheet` and `missing` (a word or a list of words).

    Returns
    -------
    A Polars frame, with null for a missing cell. A column of numbers or dates that has unreadable
    cells stays text, so that they are not lost; every model reads it as values.

    Examples
    --------
    >>> sales = askance.read_table("sales.csv", date_order="dmy", missing=-999)
    """
    names = [categorical] if isinstance(categorical, str) else list(categorical)
    table = open_table(os.fspath(path), as_levels=names, **flags).whole()
    if not (names or table.source.unreadable):
        return table.typed
    columns = table.typed.to_dict()
    for name in table.source.unreadable:
        unreadable = table.unreadable_text(name)
        columns[name] = unreadable.zip_with(unreadable.is_not_null(), as_text(columns[name]))
    for name in table.named_by("categorical", names):
        columns[name] = columns[name].cast(pl.Categorical)
    return pl.DataFrame(columns)
