"""How a column's text is read. The rules that decide it, and apply it, are the engine's."""

import json
from functools import lru_cache
from typing import NamedTuple

from . import _core


class ColumnFormat(NamedTuple):
    """How a column's text is read."""

    kind: str = "text"
    """"number", "boolean", "category" or "time"; "text" until that is decided."""
    layout: str = "decimal"
    """"decimal", "whole", "clock", "duration", "date", "date_time" or "zoned_date_time"."""
    decimal: str = ""
    """"." or ",", or "" if no cell has shown it."""
    date_order: str = ""
    """"dmy", "mdy" or "ymd", or "" if no cell has shown it."""
    unit: str = ""
    missing: tuple[str, ...] = ()
    """Words and numbers that mean missing here, beside the usual ones."""
    literal: tuple[str, ...] = ()
    """Usual words for missing that are levels here."""


@lru_cache(maxsize=256)
def to_engine(column_format: ColumnFormat) -> _core.ColumnFormat:
    return _core.ColumnFormat(json.dumps(column_format._asdict()))


def from_engine(column_format: _core.ColumnFormat) -> ColumnFormat:
    fields = json.loads(column_format.to_json())
    return ColumnFormat(**fields | {key: tuple(fields[key]) for key in ("missing", "literal")})
