"""What a copy changed, for showing."""

from collections.abc import Iterable

import polars as pl

from ..files.patching import Patch

_MAX_LISTED = 1000
_SCHEMA = pl.Schema(
    dict.fromkeys(("column", "value", "correction"), pl.String)
    | {"approved": pl.Boolean, "count": pl.Int64, "file_row": pl.Int64}
)


class Changes:
    """Counts every patch, and keeps the first distinct ones, so that memory does not grow."""

    def __init__(self) -> None:
        self.count = 0
        self._kept: dict[tuple[str, str | None, str | None, bool], tuple[int, int]] = {}

    def add(self, patches: Iterable[Patch]) -> None:
        for patch in patches:
            self.count += 1
            key = patch.column, patch.old, patch.text, patch.approved
            if key in self._kept or len(self._kept) < _MAX_LISTED:
                count, first = self._kept.get(key, (0, patch.file_row))
                self._kept[key] = count + 1, first

    def listed(self) -> pl.DataFrame:
        return pl.DataFrame([key + n for key, n in self._kept.items()], _SCHEMA, orient="row")
