"""The page of a drift test."""

import polars as pl

from .. import plot
from .._drift import ColumnDrift, Drift
from ..files.display import counted
from . import page
from .comparison import compare, verdict
from .page import Cell

_MAX_LISTED, _MAX_PLOTTED = 100, 5


def drift_page(
    reference_name: str,
    batch_name: str,
    reference: pl.DataFrame,
    batch: pl.DataFrame,
    result: Drift,
    alpha: float,
) -> str:
    def sides(column: ColumnDrift) -> tuple[pl.Series, pl.Series]:
        return reference.get_column(column.name), batch.get_column(column.name)

    def table_row(column: ColumnDrift) -> list[Cell]:
        return [
            Cell(column.name, style="guilty" if column.p_value <= alpha else ""),
            Cell(f"{max(column.statistic, 0):z.1f}", column.statistic, "number"),
            Cell(f"{column.p_value:.2g}", column.p_value, "number"),
            *map(Cell, compare(*sides(column))),
        ]

    def column_figure(column: ColumnDrift) -> str:
        return page.figure(
            column.name,
            "Reference: {}. New: {}.".format(*compare(*sides(column))),
            lambda ax: plot.column_shift(*sides(column), name=column.name, ax=ax),
        )

    moved = [column for column in result.columns if column.p_value <= alpha]
    listed = result.columns[:_MAX_LISTED]
    counts = {
        "Reference rows": f"{reference.height:,}",
        "New rows": f"{batch.height:,}",
        "Columns shifted": f"{len(moved):,} of {len(result.columns):,}",
    }
    ranking = page.figure(
        "Which columns moved",
        "Red columns moved further than chance explains.",
        lambda ax: plot.drift_columns(result, alpha, ax=ax),
    )
    blocks = [
        page.facts(counts),
        page.gallery([ranking, *map(column_figure, (moved or listed[:1])[:_MAX_PLOTTED])]),
        page.section(
            "Columns",
            f"The {counted(len(listed), 'column')} that moved most, in standard errors. A p-value "
            "is the chance of so large a shift between two random parts of one table. "
            "Dates always move on, so only their time of day is compared.",
            page.table(
                ["Column", "Shift", "p-value", "Reference", "New"],
                [page.Row(table_row(c)) for c in listed],
            ),
        ),
    ]
    return page.document(f"{batch_name} against {reference_name}", verdict(result, alpha), blocks)
