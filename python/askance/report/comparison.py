"""How two tables differ, in words."""

import polars as pl

from .._drift import Drift
from ..files.cells import as_text, kind_of
from ..files.display import cell_text, printable, rounded
from ..files.errors import listed

_LONGEST_LEVEL = 24


def verdict(result: Drift, alpha: float) -> str:
    figures = f"p-value {result.p_value:.2g}, alpha {alpha:g}"
    if not result.shifted:
        return f"No shift found ({figures})."
    moved = [column.name for column in result.columns if column.p_value <= alpha]
    where = f"in {listed('column', moved)}" if moved else "though no single column stands out"
    return f"The table has shifted ({figures}), {where}."


def compare(before: pl.Series, after: pl.Series) -> tuple[str, str]:
    """A phrase for each: its median, or the share of the level whose share moved most."""
    columns = before.alias(""), after.alias("")
    if kind_of(before.dtype) in ("number", "time"):
        phrases = [_median(cells) for cells in columns]
    else:
        was, now = (_shares(cells) for cells in columns)
        level = max(sorted(was | now), key=lambda k: round(abs(now.get(k, 0) - was.get(k, 0)), 9))
        name = printable(level, _LONGEST_LEVEL)
        phrases = [f"{shares.get(level, 0):.0%} {name}" for shares in (was, now)]
    missing = [f"{cells.null_count() / len(cells):.0%} missing" for cells in columns]
    if missing[0] != missing[1]:
        phrases = [f"{phrase}, {share}" for phrase, share in zip(phrases, missing, strict=True)]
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
