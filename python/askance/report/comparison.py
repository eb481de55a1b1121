"""How two tables differ, in words."""

import polars as pl

from .._drift import ColumnDrift
from ..files.cells import as_text, kind_of
from ..files.display import cell_text, printable, rounded

_LONGEST_LEVEL = 24


def effect(column: ColumnDrift) -> str:
    return _percent(column.effect)


def in_words(column: ColumnDrift, reference: pl.DataFrame, batch: pl.DataFrame) -> tuple[str, str]:
    """`typical`, with the rates of gaps and of new levels where there is something to say."""
    was, now = typical(reference.get_column(column.name), batch.get_column(column.name))
    if (missing := rates(column))[0] != missing[1]:
        was, now = f"{was}, {missing[0]} missing", f"{now}, {missing[1]} missing"
    return was, f"{now}, {missing[2]} new levels" if column.new_levels else now


def rates(column: ColumnDrift) -> list[str]:
    """Of gaps in the reference, of gaps in the batch, and of new levels."""
    return [_percent(share) for share in (*column.missing, column.new_levels)]


def _percent(share: float) -> str:
    return f"{share:.0%}" if share == 0 or share >= 0.01 else f"{100 * share:.1g}%"


def typical(before: pl.Series, after: pl.Series) -> tuple[str, str]:
    """A phrase for each: its median, or the share of the level whose share moved most."""
    columns = before.alias(""), after.alias("")
    if kind_of(before.dtype) in ("number", "time"):
        phrases = [_median(cells) for cells in columns]
    else:
        was, now = (_shares(cells) for cells in columns)
        level = max(
            sorted(was | now),
            key=lambda k: round(abs(now.get(k, 0) - was.get(k, 0)), 9),
            default="",
        )
        name = printable(level, _LONGEST_LEVEL)
        phrases = [f"{shares.get(level, 0):.0%} {name}" for shares in (was, now)]
    return phrases[0], phrases[1]


def _median(cells: pl.Series) -> str:
    if not cells.count():
        return "no values"
    values = cells.drop_nulls().sort()
    low, middle, high = (values[len(values) * quarters // 4] for quarters in (1, 2, 3))
    return (
        f"median {rounded(middle, high - low) if cells.dtype.is_numeric() else cell_text(middle)}"
    )


def _shares(cells: pl.Series) -> dict[str, float]:
    counts = as_text(cells).drop_nulls().value_counts()
    return {level: count / len(cells) for level, count in counts.iter_rows()}
