"""Writes the corrected copy: the input with cells patched, or in another format its table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from .. import files
from .._inputs import Input, Reader
from .._inputs.text_columns import read_values
from ..files.cells import TEXT_DTYPES, may_be_rounded
from ..files.display import counted
from ..files.errors import first_few, quoted
from ..files.formulas import guarded
from ..files.patching import Patch, PatchedCopy


class CorrectedCopy:
    def __init__(self, reader: Reader, path: str, protected: Sequence[str]) -> None:
        self._reader, self._path, self._protected = reader, path, protected
        copy = None if reader.file is None else PatchedCopy(reader.file, path)
        self._patched = copy if copy is not None and copy.is_possible else None
        self._obstacles: dict[str, list[Patch]] = defaultdict(list)

    def possible(self, patches: list[Patch]) -> list[Patch]:
        """The patches as they will be written, but for those that would destroy something."""
        if self._patched is None or self._reader.file is None:
            return patches
        obstacles = self._patched.obstacles(patches)
        for patch, what in obstacles.items():
            self._obstacles[what].append(patch)
        patches = [patch for patch in patches if patch not in obstacles]
        if self._reader.file.format not in ("csv", "tsv"):
            return patches
        texts = pl.Series([patch.text for patch in patches], dtype=pl.String)
        safe = pl.select(guarded(pl.lit(texts))).to_series()
        pairs = zip(patches, safe, strict=True)
        return [patch._replace(text=text) for patch, text in pairs if text != patch.old]

    def write(self, parts: Iterable[list[Patch]]) -> list[str]:
        """From the patches of each part of the table. Returns notes."""
        if self._patched is not None:
            notes = self._patched.write(chain.from_iterable(parts), self._protected)
            return [*self._obstacle_notes(), *notes]
        pairs = zip(self._reader.parts(), parts, strict=True)
        whole = self._reader.in_memory
        rows = ((_corrected(part, patches, whole), pl.DataFrame()) for part, patches in pairs)
        notes = files.write(rows, self._path, protected=self._protected)
        alone = "The copy is in another format than the input, so it holds the table alone."
        return notes if self._reader.file is None else [alone, *notes]

    def _obstacle_notes(self) -> Iterator[str]:
        for what, patches in self._obstacles.items():
            shown = first_few(
                (f"row {p.file_row} of {quoted(p.column)}" for p in patches), len(patches)
            )
            yield f"Did not correct {counted(len(patches), 'cell')} with {what}: {shown}."


def _corrected(part: Input, patches: list[Patch], is_whole_table: bool) -> files.Source:
    """A format that has types is written from the typed columns, so those are corrected too."""
    source, by_column = part.source, defaultdict(list)
    for patch in patches:
        by_column[patch.column].append(patch)
    original, typed = source.original.to_dict(), source.typed.to_dict()
    for name, own in by_column.items():
        rows = np.searchsorted(source.row_numbers, [patch.file_row for patch in own])
        cells = original[name].alias("")
        # A sheet's or a pandas frame's floats are held as integers for as long as they are whole.
        fractions = any(isinstance(patch.value, float) and patch.value % 1 for patch in own)
        if fractions and is_whole_table and cells.dtype.is_integer() and not may_be_rounded(cells):
            cells = cells.cast(pl.Float64)
        new = pl.concat([_cell(patch, cells.dtype) for patch in own])
        places = pl.int_range(len(cells), eager=True).scatter(
            rows, np.arange(len(own)) + len(cells)
        )
        original[name] = pl.concat([cells, new]).gather(places)
        if name in source.lossless:
            typed[name], unreadable = read_values(original[name], source.formats[name])
            for row in unreadable:
                raise own[np.searchsorted(rows, row)].refused("its column's type cannot hold it")
    return replace(source, original=pl.DataFrame(original), typed=pl.DataFrame(typed))


def _cell(patch: Patch, dtype: pl.DataType) -> pl.Series:
    given = pl.Series([patch.text if dtype in TEXT_DTYPES else patch.value])
    if not (dtype.is_nested() or dtype == pl.Binary):
        cell = given.cast(dtype, strict=False)
        if dtype.is_float() or cell.cast(given.dtype).equals(given):
            return cell
    raise patch.refused(f"the column's type, {dtype}, cannot hold it")
