"""Reads a command's tables, and picks out the columns that a model takes."""

import difflib
import os
from argparse import Namespace
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from .. import files
from ..files.display import counted
from ..files.errors import listed, quoted
from ..files.names import numbered_name
from ..files.numerals import is_surely_finite
from ..files.reading import AnyDigest
from .messages import counting, note


@dataclass(frozen=True)
class Input:
    """Rows of a table. Faults are reported with its path and its own row numbers."""

    path: str
    source: files.Source

    @property
    def name(self) -> str:
        return _name_of(self.path)

    def require(self, names: Iterable[str], role: str) -> None:
        have = self.source.typed.columns
        if absent := [name for name in names if name not in have]:
            folded = {name.casefold(): name for name in have}
            hint = f"It has {listed('column', have)}."
            if close := difflib.get_close_matches(absent[0].casefold(), folded, n=1):
                hint = f"Did you mean {quoted(folded[close[0]])}?"
            raise ValueError(f"{self.path} lacks the {listed('column', absent)}, {role}. {hint}")

    def named_by(self, flag: str, given: list[str] | None) -> list[str]:
        """The columns of a flag such as `--ignore a,b`. A name may itself hold a comma."""
        names = _split(given or [], self.source.typed.columns)
        self.require(names, f"named by {flag}")
        return names

    def target(self, name: str) -> pl.Series:
        self.require([name], "which is the target")
        cells = self.source.typed.get_column(name)
        if not (cells.dtype.is_numeric() or cells.dtype == pl.Boolean):
            example = quoted(str(cells.drop_nulls().first()))
            raise ValueError(
                f"{self.path}: The target {quoted(name)} must be numeric, and it holds {example}."
            )
        return self._finite(cells).cast(pl.Float64)

    def features(self, without: str | None = None) -> pl.DataFrame:
        """Every column but the target or the label."""
        columns = {c.name: self._finite(c) for c in self.source.typed if c.name != without}
        if not columns:
            raise ValueError(f"{self.path} has no column other than {quoted(without or '')}.")
        return pl.DataFrame(columns)

    def features_for(self, model: Any, without: str | None = None) -> pl.DataFrame:
        """The model's columns: by name if it knows names, and otherwise by position."""
        if _has_names(model):
            used = [column.name for column in model.columns_ if not column.left_out]
            self.require(used, "which the model needs")
            return pl.DataFrame({n: self._finite(self.source.typed.get_column(n)) for n in used})
        frame = self.features(without)
        if frame.width != model.n_features_in_:
            raise ValueError(
                f"{self.path} has {counted(frame.width, 'column')} to match by position, and the "
                f"model was fitted on {model.n_features_in_} without names."
            )
        return frame

    def _finite(self, cells: pl.Series) -> pl.Series:
        suspect = cells.dtype.is_float() and not is_surely_finite(cells)
        if suspect and len(rows := cells.alias("").is_infinite().arg_true()):
            raise ValueError(
                f"{self.path}: Row {self.source.row_numbers[rows[0]]}, column {quoted(cells.name)}:"
                f" the value is infinite. Correct the cell, or pass --missing={cells[rows[0]]} if "
                "it marks a gap."
            )
        return cells


class Stream:
    """A table that is read one part at a time."""

    def __init__(
        self, path: str, options: Namespace, expected: Mapping[str, str] | None = None
    ) -> None:
        self._reader = _reader(path, options, expected)
        self.label = self._reader.label
        self.name = _name_of(self.label)

    def survey(self, start: Callable[[], AnyDigest]) -> AnyDigest:
        with counting("Read") as count:
            digest = self._reader.survey(start, count)
        _tell(self.label, self._reader.notes)
        return digest

    def outline(self, target: str | None) -> "Outline":
        """The survey of a table that is only scored. A given target must have values."""
        outline = self.survey(Outline)
        if target is not None and target in outline.columns - outline.filled:
            raise empty_target(self.label, target)
        return outline

    def parts(self) -> Iterator[Input]:
        with counting("Scored") as count:
            for source in self._reader.parts():
                yield Input(self.label, source)
                count(source.positions[-1] + 1)


class Outline:
    """A digest of what any part alone cannot tell."""

    def __init__(self) -> None:
        self.rows = 0
        self.columns: set[str] = set()
        self.filled: set[str] = set()

    def add(self, part: files.Source) -> None:
        self.rows += part.typed.height
        self.columns = set(part.typed.columns)
        self.filled |= {cells.name for cells in part.typed if cells.null_count() < len(cells)}


def read_input(path: str, options: Namespace, expected: Mapping[str, str] | None = None) -> Input:
    """The whole table, in memory."""
    reader = _reader(path, options, expected)
    table = Input(reader.label, reader.whole())
    _tell(table.path, table.source.notes)
    return table


def empty_target(path: str, name: str) -> ValueError:
    return ValueError(f"{path}: The target {quoted(name)} is empty in every row.")


def _reader(path: str, options: Namespace, expected: Mapping[str, str] | None) -> files.Reader:
    given = [*(options.ignore or ()), *(options.categorical or ())]
    return files.Reader(path, files.read_options(options, [*given, *_split(given)]), expected)


def _tell(path: str, messages: Iterable[str]) -> None:
    for message in messages:
        note(f"{path}: {message}")


def _name_of(path: str) -> str:
    """Without the folder, which is no business of whoever receives a report."""
    return os.path.basename(os.path.normpath(path))


def kinds_of(model: Any) -> dict[str, str]:
    """How to read a table for a model, so that a batch is typed as the training table was."""
    kinds = {}
    for position, column in enumerate(model.columns_):
        name = column.name if _has_names(model) else numbered_name(position)
        if not column.left_out:
            kinds[name] = column.kind
        elif column.left_out == "ignored" or column.kind == "text":
            kinds[name] = "category"
    return kinds


def _has_names(model: Any) -> bool:
    return hasattr(model, "feature_names_in_")


def _split(given: Iterable[str], whole: Collection[str] = ()) -> list[str]:
    return [
        n for text in given for n in ([text] if text in whole else map(str.strip, text.split(",")))
    ]
