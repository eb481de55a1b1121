"""A page's causes, and its findings with the guilty cells first."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from .._findings import Findings
from ..files.display import cell_text, counted, exact, printable, rounded
from . import page
from .page import Cell, Row
from .scored_rows import CellFinding, Reason, ScoredRows

_MIN_ROWS, _MAX_LINES, _MAX_CAUSES = 10, 1000, 200
_MAX_COLUMNS = 30
_LONGEST_CELL = 60

_Keys = dict[tuple[str | None, str], str]
"""By a cause's column and kind, the key that links it to its findings."""


def causes_and_findings(found: Findings, heading: str = "Findings") -> str:
    causes = found.causes.head(_MAX_CAUSES)
    keys = {pair: str(i) for i, pair in enumerate(causes.select("column", "kind").rows())}
    return _causes(causes, found.causes.height) + _findings(heading, found._shown, keys)


def changes(found: Findings) -> str:
    if found.corrected is None:
        return ""
    lines = [
        Row(
            [
                Cell(str(row), row, "number"),
                Cell(f"{count:,}", count, "number"),
                Cell(column, style="value"),
                *(Cell(exact(text), style="reason") for text in (value, correction)),
                Cell("approved" if approved else "form only"),
            ]
        )
        for column, value, correction, approved, count, row in found.changes.rows()
    ]
    text = f"The corrected copy differs from the table in {counted(found.corrected, 'cell')}."
    if lines and (shown := int(found.changes["count"].sum())) < found.corrected:
        text += f" These are {shown:,} of them."
    header = ["First row", "Cells", "Column", "Was", "Is now", "Why"]
    return page.section("Changes", text, page.table(header, lines) if lines else "")


def notes(found: Findings) -> str:
    return page.notes(found.notes, found._inputs)


def _causes(causes: pl.DataFrame, total: int) -> str:
    if causes.is_empty():
        return ""
    lines = []
    for key, (count, cause, example, row) in enumerate(
        causes.select("count", "cause", "example", "row").rows()
    ):
        style = "cause" if row is not None else "cause whole"
        cells = [Cell(f"{count:,}", count, "number"), Cell(cause, style=style)]
        lines.append(Row([*cells, Cell(example, style="reason")], "" if row is None else str(key)))
    more = f" These are the commonest of {total:,}." if total > causes.height else ""
    introduction = f"Findings that share a cause are counted together.{more} Click one to see them."
    table = page.table(["Rows", "Cause", "Example"], lines, "causes")
    return page.section("Causes", introduction, table)


def _findings(heading: str, scored: ScoredRows, keys: _Keys) -> str:
    source, flagged = scored.source, scored.flagged
    least = _MIN_ROWS if scored.marked is None and scored.answers is None else 0
    rows = scored.strangest(min(max(int(flagged.sum()), least), _MAX_LINES))
    if not len(rows):
        return ""
    reasons = scored.reasons(rows)
    guilty = [r if flag else Reason() for r, flag in zip(reasons, flagged[rows], strict=True)]
    own = {
        name: _user_cells(source.original[name][rows], source.typed[name][rows], guilty)
        for name in _chosen_columns(scored, guilty)
    }
    names = {} if scored.identifier is None else {scored.identifier: own.pop(scored.identifier)}

    def lines() -> Iterator[Row]:
        for place, (row, reason) in enumerate(zip(rows.tolist(), reasons, strict=True)):
            number = source.row_numbers[row]
            first = [
                Cell(str(number), number, "number"),
                *(c[place]._replace(style="name") for c in names.values()),
            ]
            for cell in reason.cells or [None]:
                verdict = [*_what(cell, flagged[row]), _strength(scored, row, cell)]
                key = keys.get((cell.column, cell.kind), "") if cell and flagged[row] else ""
                yield Row([*first, *verdict, *(cells[place] for cells in own.values())], key)

    strength = "Confidence" if scored.marked is not None else "p-value"
    header = ["Column", "Value", "Expected", "Why", strength] if scored.explain else ["Score"]
    header = [printable(name, _LONGEST_CELL) for name in ("Row", *names, *header, *own)]
    table = page.table(header, list(lines()), "findings")
    return page.section(heading, _introduction(scored, len(rows)), page.filter_box() + table)


def _what(cell: CellFinding | None, flagged: bool) -> list[Cell]:
    if cell is None:
        return []
    marked = "value guilty" if flagged and cell.column is not None else "value"
    return [
        Cell(printable(cell.column or "", _LONGEST_CELL), style="value"),
        Cell(printable(cell.value or "", _LONGEST_CELL), style=marked),
        Cell(printable(cell.expected or "", _LONGEST_CELL), style="value"),
        Cell(cell.reason, style="reason"),
    ]


def _strength(scored: ScoredRows, row: int, cell: CellFinding | None) -> Cell:
    if cell is None:
        return Cell(rounded(scored.scores[row]), scored.scores[row], "number")
    if scored.marked is not None:
        return Cell(f"{cell.confidence:.0%}", cell.confidence, "number last")
    if scored.p_values is None:
        return Cell("", style="last")
    style = "number last flagged" if scored.flagged[row] else "number last"
    return Cell(f"{scored.p_values[row]:.2g}", scored.p_values[row], style)


def _introduction(scored: ScoredRows, listed: int) -> str:
    text = f"The top {counted(listed, 'row')}, numbered as in the file"
    if listed < scored.totals.flagged:
        text = f"{listed:,} of {scored.totals.flagged:,} rows: the top ones, and some of each cause"
    text += ". The rest of each row is to the right."
    if scored.marked is not None:
        return f"{text} A confidence is the chance that the cell is wrong."
    if scored.p_values is not None:
        text += " A p-value is the chance that a normal row is as strange; red ones are flagged."
    return text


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
            printable(cell_text(cell), _LONGEST_CELL),
            None if ranks is None else ranks[row],
            " ".join(["number"] * numeric + ["named"] * (typed.name in reason.columns)),
        )
        for row, (cell, reason) in enumerate(zip(original.to_list(), reasons, strict=True))
    ]
