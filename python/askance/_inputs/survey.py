"""Decides the column types of a file that is too large to hold, as all its rows would.

The evidence is a uniform sample, and each row that is the first to tell against the types at hand.
Every row is checked while the evidence is gathered, so one pass is enough unless the types change.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from .._sampling import Reservoir, random_keys
from ..files.errors import FileError
from ..files.source import RawTable, Source
from .interpretation import Interpretation, Typed
from .notes import Unreadable

_SAMPLE_CELLS, _MIN_SAMPLE_ROWS = 2**19, 1000
_MAX_NOTES = 12


class Survey:
    def __init__(self, first: RawTable, decide: Callable[[RawTable], Interpretation]) -> None:
        self._decide = decide
        size = max(_SAMPLE_CELLS // first.frame.width, _MIN_SAMPLE_ROWS)
        self._sample = Reservoir(size, RawTable.take, RawTable.joined)
        self._witnesses: list[RawTable] = []
        self._told: set[tuple[str, object]] = set()
        self._shape = first.take(np.arange(0))  # every column so far, without rows
        self._passes = 0
        self.notes: list[str] = []
        self.unreadable: dict[str, Unreadable] = {}
        self.found: Interpretation | None = None
        # The top of a sorted file can be ambiguous where the whole is not.
        with suppress(FileError):
            self.found = decide(first.take(np.arange(min(size, first.frame.height))))

    def run(
        self,
        parts: Iterable[RawTable],
        visit: Callable[[Source], None],
        count: Callable[[int], None],
    ) -> bool:
        """One pass. True if `found` is now final, and `visit` has had every part typed by it."""
        notes: dict[str, None] = {}
        before, fits = 0, self.found is not None
        self.unreadable = {}
        for raw in parts:
            if self._passes == 0:
                self._sample.add(raw, random_keys(np.arange(raw.frame.height) + before, 0))
            self._shape = RawTable.joined([self._shape, raw.take(np.arange(0))])
            typed = self._checked(raw, before)
            if typed is None:
                fits = False
            elif fits:
                notes |= dict.fromkeys(typed.source.notes)
                for name, more in typed.unreadable.items():
                    first = self.unreadable.get(name, more._replace(cells=0))
                    self.unreadable[name] = first._replace(cells=first.cells + more.cells)
                visit(typed.source)
            count(before := before + raw.frame.height)
        self._passes += 1
        rows = RawTable.joined([self._shape, self._sample.kept(), *self._witnesses])
        evidence = replace(rows, notes=[], dialect=self._shape.dialect)
        in_order = np.unique(evidence.row_numbers.to_numpy(), return_index=True)[1]
        earlier, self.found = self.found, self._decide(evidence.take(in_order))
        self.notes = list(notes)[:_MAX_NOTES]
        if len(notes) > _MAX_NOTES:
            self.notes.append(f"Left out {len(notes) - _MAX_NOTES:,} more notes like these.")
        self.notes += self.found.notes
        if self.found == earlier and not fits:
            raise FileError("The file changed while it was being read.")
        return self.found == earlier

    def _checked(self, raw: RawTable, before: int) -> Typed | None:
        if self.found is None or self._shape.schema != self.found.schema:
            return None
        typed, formats = self.found.apply(raw, before), self.found.formats
        telling: dict[tuple[str, object], int] = {
            (name, trait): row
            for name, remarks in typed.remarks.items()
            for trait, row in remarks.first_rows.items()
        }
        telling |= {(name, formats[name]): row for name, row in typed.first_unreadable.items()}
        if rows := [row for against, row in telling.items() if against not in self._told]:
            self._witnesses.append(raw.take(np.unique(rows)))
            self._told.update(telling)
        return typed
