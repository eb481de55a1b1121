"""Typed rows of a table, and the columns of them that a model takes."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from .. import _core
from .._column_format import to_engine
from .._columns import from_polars
from .._names import close_name
from .._sampling import Rows
from .._tables import TypedRows
from ..files.cells import TEXT_DTYPES, as_text
from ..files.display import counted
from ..files.errors import listed, quoted
from ..files.names import SAVED_INDEX
from ..files.source import Source
from .text_columns import read_values


@dataclass(frozen=True)
class Input(TypedRows):
    """A table that any model takes. Faults are reported with its label and its own row numbers."""

    label: str
    source: Source
    named: bool = True

    @property
    def name(self) -> str:
        return name_of(self.label)

    @property
    def typed(self) -> pl.DataFrame:
        return self.source.typed

    @property
    def original(self) -> pl.DataFrame:
        return self.source.original

    def __len__(self) -> int:
        return self.typed.height

    def __getitem__(self, rows: Rows) -> "Input":
        return replace(self, source=self.source.take(rows))

    @staticmethod
    def joined(parts: list["Input"]) -> "Input":
        return replace(parts[0], source=Source.joined([part.source for part in parts]))

    def slices(self, size: int) -> Iterator["Input"]:
        for first in range(0, len(self), size):
            yield self[np.arange(first, min(first + size, len(self)))] if len(self) > size else self

    def to_engine(self, as_written: bool) -> _core.Table:
        """A column with unreadable cells goes as it was written, so that the engine meets them."""
        frame, source = self.typed, self.source
        names = frame.columns
        if source.unreadable or as_written:
            columns = frame.to_dict()
            for name in names if as_written else source.unreadable.intersection(names):
                written = self.original.get_column(name)
                if written.dtype in TEXT_DTYPES or name in source.unreadable:
                    columns[name] = written if written.dtype.is_float() else as_text(written)
            frame = pl.DataFrame(columns)
        formats = [to_engine(source.formats[name]) for name in names]
        return from_polars(frame, self.named, formats, as_written)

    def unreadable_text(self, name: str) -> pl.Series:
        """The text of a column's unreadable cells, and null for the others."""
        if name not in self.source.unreadable:
            return pl.Series(dtype=pl.String).clear(len(self))
        text = as_text(self.original.get_column(name))
        rows = read_values(text, self.source.formats[name])[1]
        return text.clear(len(text)).scatter(rows, text.gather(rows))

    def without_original(self) -> "Input":
        """All that a model needs, in less memory."""
        kept = {name: self.original.get_column(name) for name in sorted(self.source.unreadable)}
        return replace(self, source=replace(self.source, original=pl.DataFrame(kept)))

    def require(self, names: Iterable[str], role: str) -> None:
        have = self.typed.columns
        if absent := [name for name in names if name not in self.source.formats]:
            hint = f"It has {listed('column', have)}."
            if close := close_name(absent[0], have):
                hint = f"Did you mean {quoted(close)}?"
            raise ValueError(f"{self.label} lacks the {listed('column', absent)}, {role}. {hint}")

    def named_by(self, option: str, given: Iterable[str | int]) -> list[str]:
        """The columns of an option such as `--ignore a,b`. A name may itself hold a comma."""
        have = self.typed.columns
        texts = (
            str(c) if isinstance(c, str) or not -len(have) <= c < len(have) else have[c]
            for c in given
        )
        names = split_names(texts, have)
        self.require(names, f"named by {option}")
        return names

    def target(self, name: str) -> pl.Series:
        self.require([name], "which is the target")
        cells = self.typed.get_column(name)
        if not (cells.dtype.is_numeric() or cells.dtype == pl.Boolean):
            example = quoted(str(cells.drop_nulls().first()))
            raise ValueError(
                f"{self.label}: The target {quoted(name)} must be numeric, and it holds {example}."
            )
        return cells.cast(pl.Float64)

    def features(self, without: str | None = None) -> "Input":
        """Every column but the target or the label, and a frame's saved index."""
        names = [n for n in self.typed.columns if n != without and not SAVED_INDEX.fullmatch(n)]
        if not names:
            raise ValueError(f"{self.label} has no column other than {quoted(without or '')}.")
        return self._selected(names)

    def features_for(self, model: Any, without: str | None = None) -> "Input":
        """The model's columns: by name if both know names, and otherwise by position."""
        if self.named and hasattr(model, "feature_names_in_"):
            used = [column.name for column in model.columns_ if not column.left_out]
            self.require(used, "which the model needs")
            return self._selected(used)
        features = self.features(without)
        if features.typed.width != model.n_features_in_:
            raise ValueError(
                f"{self.label} has {counted(features.typed.width, 'column')} to match by position, "
                f"and the model was fitted on {model.n_features_in_}."
            )
        return features

    def _selected(self, names: list[str]) -> "Input":
        if names == self.typed.columns:
            return self
        typed = pl.DataFrame({name: self.typed.get_column(name) for name in names})
        formats = {name: self.source.formats[name] for name in names}
        return replace(self, source=replace(self.source, typed=typed, formats=formats))


def empty_target(label: str, name: str) -> ValueError:
    return ValueError(f"{label}: The target {quoted(name)} is empty in every row.")


def name_of(label: str) -> str:
    """Without the folder, which is no business of whoever receives a report."""
    return os.path.basename(os.path.normpath(label))


def split_names(given: Iterable[str], whole: Collection[str] = ()) -> list[str]:
    return [
        n for text in given for n in ([text] if text in whole else map(str.strip, text.split(",")))
    ]
