"""Reads a table, whole or in parts: bytes, then the format's cells, then types."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Protocol, TypeVar

from .columnar import read_npy, read_parquet, read_parquet_folder
from .decoding import decode
from .delimited import read_delimited
from .errors import FileError
from .formats import format_of_content, format_of_name
from .interpretation import Interpretation, interpret
from .json_lines import read_json_lines
from .opening import Opened
from .options import ReadOptions
from .source import RawTable, Source
from .survey import Survey
from .workbook import read_workbook

PART_BYTES = 2**23
"""Of text. A typed format's part has an eighth as many cells."""
_KINDS = ("number", "category", "boolean", "time")
_DEFAULT_OPTIONS = ReadOptions()


class Digest(Protocol):
    def add(self, part: Source, /) -> None: ...


AnyDigest = TypeVar("AnyDigest", bound=Digest)


class Reader:
    """The table at `path`, or on standard input for "-". `survey` must come before `parts`.

    `expected` maps column names to "number", "category", "boolean" or "time". Those columns get
    that kind whatever the file suggests. Names that the file lacks are left for the caller to miss.
    """

    def __init__(
        self,
        path: str,
        options: ReadOptions = _DEFAULT_OPTIONS,
        expected: Mapping[str, str] | None = None,
    ) -> None:
        self.label = "Standard input" if path == "-" else path
        self.notes: list[str] = []
        self._options = options
        self._kinds = {**(expected or {}), **dict.fromkeys(options.as_text, "category")}
        if unknown := set(self._kinds.values()).difference(_KINDS):
            raise ValueError(f"Column kinds must be among {_KINDS}, not {sorted(unknown)}.")
        self._found: Source | Interpretation
        self._input: Path | Opened
        with self._labelled():
            if path != "-" and Path(path).is_dir():
                self._input, self._format = Path(path), "parquet"
            else:
                self._input = Opened(path)
                seen = format_of_content(self._input.head()) or format_of_name(path)
                self._format = options.format or seen or "csv"

    def whole(self) -> Source:
        with self._labelled():
            return self._interpret(*self._raw_parts(-1))[1]

    def survey(
        self, start: Callable[[], AnyDigest], count: Callable[[int], None] = lambda _: None
    ) -> AnyDigest:
        """Decides the types, and returns a digest from `start` that has been given every part.
        `count` is told how many rows have been read."""
        with self._labelled():
            raws: Iterator[RawTable] = self._raw_parts(PART_BYTES)
            top = list(islice(raws, 2))
            if len(top) == 1:
                self._found = self._interpret(top.pop())[1]
                self.notes = self._found.notes
                (digest := start()).add(self._found)
                return digest
            survey = Survey(top[0], lambda raw: self._interpret(raw)[0])
            raws = chain((top.pop(0) for _ in range(2)), raws)
            while not survey.run(raws, (digest := start()).add, count):
                raws = self._raw_parts(PART_BYTES)
        assert survey.found is not None
        self._found, self.notes = survey.found, survey.notes
        return digest

    def parts(self) -> Iterator[Source]:
        if isinstance(self._found, Source):
            yield self._found
            return
        before = 0
        with self._labelled():
            for raw in self._raw_parts(PART_BYTES):
                yield self._found.apply(raw, before)
                before += raw.frame.height

    def _interpret(self, raw: RawTable) -> tuple[Interpretation, Source]:
        return interpret(self._format, raw, self._options, self._kinds)

    def _raw_parts(self, size: int) -> Iterator[RawTable]:
        any_rows = False
        for raw in self._stored_parts(size):
            if not raw.frame.is_empty():
                any_rows = True
                yield raw
        if not any_rows:
            raise FileError("The table has no rows of data.")

    def _stored_parts(self, size: int) -> Iterator[RawTable]:
        cells = size // 8 if size > 0 else 2**62
        if isinstance(self._input, Path):
            return read_parquet_folder(self._input, cells)
        if not self._input.head():
            raise FileError("The file is empty.")
        if self._format == "parquet":
            return read_parquet(self._input.seekable(), cells)
        if self._format == "npy":
            return read_npy(self._input.seekable(), cells)
        if self._format == "xlsx":
            return iter([read_workbook(self._input.seekable().read(), self._options, self._kinds)])
        decoded = decode(self._input.blocks(size), self._options.encoding)
        if self._format == "jsonl":
            return read_json_lines(decoded)
        return read_delimited(decoded, self._options, self._kinds, self._format == "tsv")

    @contextmanager
    def _labelled(self) -> Iterator[None]:
        try:
            yield
        except FileError as error:
            raise FileError(f"{self.label}: {error}") from error
        except OSError as error:
            raise FileError(f"{self.label}: {error.strerror or error}.") from error


def read(
    path: str, options: ReadOptions = _DEFAULT_OPTIONS, expected: Mapping[str, str] | None = None
) -> Source:
    """The whole table, in memory."""
    return Reader(path, options, expected).whole()
