"""The page of a drift test."""

from typing import TYPE_CHECKING

import polars as pl

from .. import plot
from .._drift import ColumnDrift
from ..files.display import counted
from . import page
from .comparison import effect, in_words, rates, typical
from .page import Cell, Row

if TYPE_CHECKING:
    from .._commands.comparing import Comparison

_MAX_LISTED, _MAX_PLOTTED = 100, 5
_HEADER = (
    *("Column", "Verdict", "Effect", "p-value", "Reference", "New"),
    *("Missing before", "Missing now", "New levels"),
)


def drift_page(found: "Comparison") -> str:
    reference, batch, result = found._reference.typed, found._batch.typed, found.drift

    def sides(column: ColumnDrift) -> tuple[pl.Series, pl.Series]:
        return reference.get_column(column.name), batch.get_column(column.name)

    def table_row(column: ColumnDrift) -> Row:
        verdict = "within the tolerance" if column.p_value <= found.alpha else ""
        shares = zip(rates(column), (*column.missing, column.new_levels), strict=True)
        return Row(
            [
                Cell(column.name),
                Cell("shifted", style="guilty") if column.shifted else Cell(verdict),
                Cell(effect(column), column.effect, "number"),
                Cell(f"{column.p_value:.2g}", column.p_value, "number"),
                *map(Cell, typical(*sides(column))),
                *(Cell(text, share, "number") for text, share in shares),
            ]
        )

    def column_figure(column: ColumnDrift) -> str:
        return page.figure(
            column.name,
            "Reference: {}. New: {}.".format(*in_words(column, reference, batch)),
            lambda ax: plot.column_shift(*sides(column), name=column.name, ax=ax),
        )

    moved, listed = [c for c in result.columns if c.shifted], result.columns[:_MAX_LISTED]
    counts = {
        "Reference rows": f"{found.rows[0]:,}",
        "New rows": f"{found.rows[1]:,}",
        "Columns shifted": f"{len(moved):,} of {len(result.columns):,}",
        "Tolerance": f"{100 * found.tolerance:g}%",
    }
    ranking = page.figure(
        "Which columns moved",
        "Red columns moved further than chance explains, and beyond the tolerance.",
        lambda ax: plot.drift_columns(result, found.alpha, ax=ax),
    )
    blocks = [
        page.facts(counts),
        _changed_columns(found),
        page.section(
            "Columns",
            f"The {counted(len(listed), 'column')} that moved most. An effect is the share of the "
            "rows that would have to change to undo the shift. A p-value is the chance of so large "
            "a shift between two random parts of one table. Being later is no shift.",
            page.table(_HEADER, list(map(table_row, listed))),
        ),
        page.gallery([ranking, *map(column_figure, (moved or listed[:1])[:_MAX_PLOTTED])]),
        page.notes(found.notes, found._inputs),
    ]
    title = f"{found._batch.name} against {found._reference.name}"
    return page.document(title, found.summary(), blocks)


def _changed_columns(found: "Comparison") -> str:
    if not found.changed_columns:
        return ""
    rows = [Row([Cell(change.cause, style="cause whole")]) for change in found.changed_columns]
    introduction = "Only one of the tables has these. The other columns were compared."
    return page.section("Changed columns", introduction, page.table(["Change"], rows[:_MAX_LISTED]))
