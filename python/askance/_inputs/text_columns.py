"""Hands Polars columns of text to the engine's rules, and takes back their values."""

import unicodedata
from collections.abc import Iterable, Sequence

import polars as pl

from .. import _core
from .._column_format import ColumnFormat, from_engine, to_engine
from .._columns import exportable
from ..files.errors import FileError


class TextColumns:
    """Columns of text, with what is known of their formats. Each cell is parsed once."""

    def __init__(self, texts: pl.DataFrame, known: Iterable[ColumnFormat]) -> None:
        self.texts, self.names = texts, texts.columns
        formats, threads = list(map(to_engine, known)), pl.thread_pool_size()
        self._engine = _core.TextFrame(exportable(texts, self.names), formats, threads)

    def infer_formats(
        self, binding: Sequence[bool], point_is_usual: bool, ambiguous_as_levels: bool
    ) -> list[ColumnFormat]:
        """A column cannot overrule what is known of it if that is `binding`."""
        try:
            distinct, positions = self._engine.infer_formats(
                self.names, binding, point_is_usual, ambiguous_as_levels
            )
        except ValueError as error:
            raise FileError(str(error)) from None
        formats = list(map(from_engine, distinct))
        return [formats[position] for position in positions]

    def read(self) -> tuple[pl.DataFrame, list[_core.Remarks]]:
        """Values or tidy levels, with null where there is none, and remarks on each column."""
        if not self.names:
            return self.texts, []
        cells, remarks = self._engine.read(_tidied)
        typed = pl.DataFrame(cells)
        typed.columns = self.names
        return typed, remarks


def read_values(text: pl.Series, column_format: ColumnFormat) -> tuple[pl.Series, list[int]]:
    """The values of one column, and the rows whose text could not be read."""
    typed, (remarks,) = TextColumns(text.to_frame(), [column_format]).read()
    return typed.to_series(), remarks.unreadable_rows


def _tidied(level: str) -> str:
    return unicodedata.normalize("NFC", level.strip()).replace("\N{NO-BREAK SPACE}", " ")
