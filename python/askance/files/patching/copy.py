"""Decides whether a copy can be the input with cells patched, and writes it."""

import os
import shutil
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ..destination import check_output, check_table_output, is_stream, output_format, packed_output
from ..errors import FileError
from ..formats import ending_of
from ..reading import TableFile, labelled
from .patch import Patch
from .text import patch_delimited, patch_json_lines

if TYPE_CHECKING:
    from .workbook import Workbook


def check_copy_output(path: str, table: str | None, protected: Sequence[str]) -> None:
    """A copy may have any ending that can be written, or that of the file `table`."""
    (check_output if _same_ending(path, table or "") else check_table_output)(path, protected)


class PatchedCopy:
    """The copy at `path` of a file that has been read."""

    def __init__(self, table: TableFile, path: str) -> None:
        self._table, self._path = table, path
        with labelled(table.label):
            if table.format == "xlsx" and self.is_possible:
                self._workbook.require_ending(ending_of(path))

    @cached_property
    def is_possible(self) -> bool:
        """Not in another format than the input's, which has to be written anew."""
        kind, tabs = self._table.format, self._table.layout.syntax.separator == "\t"
        if kind == "npy":
            if ending_of(self._path) == ".npy":
                raise FileError(f"{self._path}: An array is copied as .csv or .parquet, not .npy.")
            return False
        if _same_ending(self._path, self._table.label):
            return True
        if self._path == "-" or is_stream(self._path):
            return kind in ("csv", "tsv")
        wanted = output_format(self._path)
        return kind in ("csv", "tsv") and tabs if wanted == "tsv" else wanted == kind

    def obstacles(self, patches: Sequence[Patch]) -> dict[Patch, str]:
        """What each of these cells holds that a patch would destroy."""
        if not (patches and self._table.format == "xlsx"):
            return {}
        return self._workbook.obstacles(patches)

    def write(self, patches: Iterable[Patch], protected: Sequence[str]) -> list[str]:
        """`patches` are in the order of their rows. Returns notes."""
        table, stored, rest = self._table, self._table.stored, iter(patches)
        first = next(rest, None)
        patches = rest if first is None else chain([first], rest)
        with packed_output(self._path, protected) as out:
            if isinstance(stored, Path) or (first and table.format == "parquet"):
                from .parquet import patch_parquet  # Arrow takes a while to import

                patch_parquet(
                    stored if isinstance(stored, Path) else stored.seekable(), patches, out
                )
            elif first and table.format == "xlsx":
                return self._workbook.write(list(patches), out)
            else:
                with stored.content() as content:
                    if first is None:
                        shutil.copyfileobj(content, out)
                    else:
                        patch = patch_json_lines if table.format == "jsonl" else patch_delimited
                        patch(content, table.layout, patches, out)
        return []

    @cached_property
    def _workbook(self) -> "Workbook":
        from .workbook import Workbook  # its libraries take a while to import

        assert not isinstance(self._table.stored, Path)
        return Workbook(self._table.stored.seekable(), self._table.layout)


def _same_ending(path: str, table: str) -> bool:
    return ending_of(path) == ending_of(table) != "" and not os.path.isdir(table)
