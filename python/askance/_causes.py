"""Groups the cells that were found by what is wrong with them."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from ._names import ColumnChange
from ._sampling import Rows
from ._tables import Array

CELL_SCHEMA = pl.Schema(
    {"row": pl.Int64}
    | dict.fromkeys(("column", "value", "expected", "kind"), pl.String)
    | {"confidence": pl.Float64, "reason": pl.String}
)
_PHRASES = {
    "missing": "is missing",
    "unreadable": "cannot be read",
    "new level": "has a new level",
    "unusual": "is unusual",
    "combination": "the combination of cells is unusual",
    "unfamiliar": "the row is unlike the training rows",
    "sentinel": "has a code for unknown",
    "misspelling": "is misspelt",
    "variant": "is a variant of a common value",
    "format": "breaks the format",
    "contradiction": "contradicts its row",
    "decimal point": "has a misplaced decimal point",
    "sign": "has the wrong sign",
    "unit": "is in another unit",
    "outlier": "is far from what is expected",
    "repeated": "repeats an earlier row",
}
_CONSEQUENCES = {
    "absent": "The rows were judged by their other columns.",
    "renamed": "The rows were judged by their other columns. Restore the name to include it.",
    "added": "There is nothing to compare it with.",
}
# A page lists so many rows, and as many again that show each cause.
LISTED_ROWS = 200
_MIN_ROWS_OF_CAUSE = 2
_LONGEST_VALUE = 60


def by_cause(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Counts cells by column and kind, and keeps the surest of each. It takes its own results too,
    so that memory does not grow with the cells."""
    grouped = pl.DataFrame(schema=CELL_SCHEMA).with_columns(count=pl.lit(1, pl.Int64))
    for cells in frames:
        counted = cells if "count" in cells else cells.with_columns(count=pl.lit(1, pl.Int64))
        grouped = (
            pl.concat([grouped, counted.select(grouped.columns)])
            .sort(["confidence", "row"], descending=[True, False])
            .group_by("column", "kind", maintain_order=True)
            .agg(pl.exclude("count").first(), pl.col("count").sum())
            .select(grouped.columns)
        )
    return grouped


def in_words(grouped: pl.DataFrame, changes: Sequence[ColumnChange], rows: int) -> pl.DataFrame:
    """`Findings.causes`. A changed column touches all of the table's `rows`."""
    phrase = pl.col("kind").replace_strict(
        _PHRASES, default=pl.format("({})", "kind"), return_dtype=pl.String
    )
    name = pl.when(pl.col("kind") == "repeated").then(pl.col("column").fill_null("the row"))
    # A reason from `check` speaks of "it", and one from `detect` begins with its cell.
    plain = pl.col("value").is_null() | pl.col("reason").str.starts_with(pl.col("column"))
    quoted = pl.format("'{}': {}", pl.col("value").str.head(_LONGEST_VALUE), "reason")
    example = pl.when(plain).then("reason").otherwise(quoted)
    causes = grouped.sort(["count", "column", "kind"], descending=[True, False, False]).select(
        pl.concat_str(name.otherwise("column"), phrase, separator=" ", ignore_nulls=True).alias(
            "cause"
        ),
        *("column", "kind", "count", example.alias("example"), "row"),
    )
    changed = [
        (c.cause, c.column, f"{c.kind} column", rows, _CONSEQUENCES[c.kind], None) for c in changes
    ]
    return pl.concat([pl.DataFrame(changed, causes.schema, orient="row"), causes])


def shortlist(positions: Rows, scores: Array, cells: pl.DataFrame, top: int) -> Rows:
    """Which rows to keep for showing: the strangest of all, and the strangest of each cause.

    Shortlisting the shortlists of a table's parts gives that of the whole table.
    """
    order = np.argsort(np.nan_to_num(-scores, nan=np.inf), kind="stable")
    places = np.searchsorted(positions, cells["row"].to_numpy())
    ranked = cells.with_columns(place=places, rank=np.argsort(order)[places]).sort("rank")
    each = max(LISTED_ROWS // max(cells.n_unique(["column", "kind"]), 1), _MIN_ROWS_OF_CAUSE)
    examples = ranked.group_by("column", "kind").head(each)["place"].to_numpy()
    return np.union1d(order[: max(top, LISTED_ROWS)], examples).astype(np.intp)
