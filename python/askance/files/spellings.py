"""Notices one category that is spelt in two ways, which a model would take for two."""

import polars as pl

from .errors import quoted

# With more distinct values a column is free text or an identifier, where near twins are common.
_MOST_LEVELS = 1000


def spelling_notes(typed: pl.DataFrame) -> list[str]:
    """The spellings are not merged: `a` and `A` may be two codes, and a typo may be the anomaly."""
    notes = []
    for column in typed:
        if column.dtype != pl.String:
            continue
        levels = column.alias("").drop_nulls().unique()
        if len(levels) > _MOST_LEVELS:
            continue
        levels = levels.sort()
        folded = levels.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
        if len(twins := folded.filter(folded.is_duplicated())):
            first, second = map(quoted, levels.filter(folded == twins[0])[:2])
            notes.append(f"Column {quoted(column.name)} has {first} and {second} as two values.")
    return notes
