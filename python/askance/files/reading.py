"""Finds the table in a file, whole or in parts: bytes, then the format's cells."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from .arrays import read_npy
from .decoding import decode
from .delimited import read_delimited
from .errors import FileError, NoRows
from .formats import format_of_content, format_of_name
from .json_lines import read_json_lines
from .opening import Opened
from .options import ReadOptions
from .source import Layout, RawTable
from .workbook import read_workbook

PART_BYTES = 2**23
"""Of text. A typed format's part has an eighth as many cells."""


class TableFile:
    """The table at `path`, or on standard input for "-". `known_names` help to find its header."""

    def __init__(self, path: str, options: ReadOptions, known_names: Collection[str] = ()) -> None:
        self.label = "Standard input" if path == "-" else path
        self._options, self._known_names = options, known_names
        self.stored: Path | Opened
        self.layout = Layout()
        """As far as the file has been read."""
        with labelled(self.label):
            if path != "-" and Path(path).is_dir():
                self.stored, self.format = Path(path), "parquet"
            else:
                self.stored = Opened(path)
                seen = format_of_content(self.stored.head()) or format_of_name(path)
                self.format = options.format or seen or "csv"

    def parts(self) -> Iterator[RawTable]:
        any_rows, last = False, self._options.last_row
        for raw in self._stored_parts():
            ends = last is not None and bool((raw.row_numbers >= last).any())
            raw = raw.slice(0, int((raw.row_numbers <= last).sum())) if ends else raw
            if not raw.frame.is_empty():
                any_rows, self.layout = True, raw.layout
                yield raw
            if ends:
                break
        if not any_rows:
            raise NoRows("The table has no rows of data.")

    def _stored_parts(self) -> Iterator[RawTable]:
        cells = PART_BYTES // 8
        if isinstance(self.stored, Opened) and not self.stored.head():
            raise FileError("The file is empty.")
        if self.format == "parquet" or isinstance(self.stored, Path):
            from .parquet import read_parquet  # Arrow takes a while to import

            stored = self.stored if isinstance(self.stored, Path) else self.stored.seekable()
            return read_parquet(stored, cells)
        if self.format == "npy":
            return read_npy(self.stored.seekable(), cells)
        if self.format == "xlsx":
            return iter([read_workbook(self.stored.seekable(), self._options, self._known_names)])
        decoded = decode(self.stored.blocks(PART_BYTES), self._options.encoding)
        if self.format == "jsonl":
            return read_json_lines(decoded)
        return read_delimited(decoded, self._options, self._known_names, self.format == "tsv")


@contextmanager
def labelled(label: str) -> Iterator[None]:
    """Puts a file's name before the errors of reading it."""
    try:
        yield
    except FileError as error:
        raise FileError(f"{label}: {error}") from error
    except OSError as error:
        raise FileError(f"{label}: {error.strerror or error}.") from error
