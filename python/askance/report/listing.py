"""The table of a page's strangest rows, with the guilty cells marked."""

from collections import Counter

import polars as pl

from ..files.display import cell_text, counted, printable, rounded
from . import page
from .page import Cell
from .scored_rows import Reason, ScoredRows

_MIN_ROWS, _MAX_ROWS = 10, 200
_MAX_COLUMNS = 30
_LONGEST_CELL = 60


def strangest_rows(heading: str, scored: ScoredRows) -> str:
    source, flagged = scored.source, scored.flagged
    rows = scored.strangest(min(max(int(flagged.sum()), _MIN_ROWS), _MAX_ROWS))
    reasons = scored.reasons(rows)
    columns = [
        ("Row", [Cell(str(n), n, "number") for n in source.row_numbers[rows]]),
        ("Score", [Cell(rounded(score), score, "number") for score in scored.scores[rows]]),
    ]
    if scored.p_values is not None:
        pairs = zip(scored.p_values[rows], flagged[rows], strict=True)
        cells = [Cell(f"{p:.2g}", p, "number flagged" if flag else "number") for p, flag in pairs]
        columns.append(("p-value", cells))
    if scored.explain:
        columns.append(("Reason", [Cell(reason.text, style="reason") for reason in reasons]))
    reasons = [r if flag else Reason() for r, flag in zip(reasons, flagged[rows], strict=True)]
    original, typed = source.original[rows], source.typed[rows]
    names = _chosen_columns(scored, reasons)
    for name in names:
        cells = _user_cells(original.get_column(name), typed.get_column(name), reasons)
        columns.insert(1 if name == scored.identifier else len(columns), (name, cells))

    introduction = f"The top {counted(len(rows), 'row')}, numbered as in the file."
    if len(names) < original.width:
        introduction += f" {len(names)} of {original.width:,} columns are shown."
    if scored.p_values is not None:
        introduction += (
            " A p-value is the chance that a normal row is as strange; red ones are flagged."
        )
    header, body = zip(*columns, strict=True)
    content = page.table(
        [printable(n, _LONGEST_CELL) for n in header], list(zip(*body, strict=True))
    )
    return page.section(heading, f"{introduction} Click a heading to sort.", content)


def _chosen_columns(scored: ScoredRows, reasons: list[Reason]) -> list[str]:
    """In the table's order. A wide table keeps its identifier and the most often guilty."""
    names = scored.source.original.columns
    attributed = Counter(name for reason in reasons for name in reason.columns)
    ranked = sorted(names, key=lambda name: (name != scored.identifier, -attributed[name]))
    kept = set(ranked[:_MAX_COLUMNS])
    return [name for name in names if name in kept]


def _user_cells(original: pl.Series, typed: pl.Series, reasons: list[Reason]) -> list[Cell]:
    """Each is shown as it was written, and sorts by what it means."""
    numeric = typed.dtype.is_numeric()
    ranks = typed.alias("").rank("dense") if numeric or typed.dtype.is_temporal() else None
    return [
        Cell(
            "" if cell is None else printable(cell_text(cell), _LONGEST_CELL),
            None if ranks is None else ranks[row],
            " ".join(["number"] * numeric + ["guilty"] * (typed.name in reason.columns)),
        )
        for row, (cell, reason) in enumerate(zip(original.to_list(), reasons, strict=True))
    ]


def causes_section(causes: pl.DataFrame) -> str:
    rows = [
        [Cell(f"{count:,}", count, "number"), Cell(cause), Cell(example, style="reason")]
        for count, cause, example in causes.select("count", "cause", "example")
        .head(_MAX_ROWS)
        .rows()
    ]
    if not rows:
        return ""
    content = page.table(["Rows", "Cause", "Example"], rows)
    return page.section("Causes", "Findings that share a cause are counted together.", content)
