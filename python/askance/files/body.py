"""Cuts the rows and columns of data out of the grid below a header."""

import polars as pl

from .errors import listed
from .layout import SAMPLE_ROWS, Layout
from .names import header_names, numbered_name
from .source import RawTable

_TOTAL_LABEL = r"(?i)^\s*(?:(?:grand )?totals?|sum|summe|gesamt|totale|totaal):?\s*$"


def cut_body(grid: pl.DataFrame, layout: Layout, ends_file: bool = True) -> RawTable:
    """`grid` holds the text of the rows from `layout.body_start` on."""
    has_content = pl.all().str.contains(r"\S").fill_null(False)
    is_data = grid[:, :1].select(has_content).to_series()
    if not is_data.all():
        is_data = grid.select(pl.any_horizontal(has_content)).to_series()
    row_numbers = pl.int_range(grid.height, eager=True) + layout.body_start + 1
    notes = list(layout.notes)
    if not is_data.all():
        notes.append(f"Skipped the empty {listed('row', row_numbers.filter(~is_data).to_list())}.")
        grid, row_numbers = grid.filter(is_data), row_numbers.filter(is_data)
    if ends_file and _ends_with_totals(grid, 3 if layout.body_start < SAMPLE_ROWS else 2):
        notes.append(f"Skipped row {row_numbers[-1]}, which holds totals.")
        grid, row_numbers = grid.head(-1), row_numbers.head(-1)
    return RawTable(grid, row_numbers, notes)


def name_columns(body: RawTable, layout: Layout, trims: bool = True) -> RawTable:
    """Names the columns. With `trims`, those at the edges with neither name nor values go."""
    columns = body.frame.get_columns()
    header = layout.header or [""] * len(columns)
    used = [
        i for i, column in enumerate(columns) if header[i] or not trims or not _is_blank(column)
    ]
    kept = range(used[0], used[-1] + 1) if used else range(0)
    notes: list[str] = []
    if layout.header is None:
        # Position is all that identifies these columns, so an empty first one keeps its place.
        kept = range(kept.stop)
        names = [numbered_name(i) for i in kept]
    else:
        names, notes = header_names([header[i] for i in kept])
    if dropped := [i + 1 for i in range(len(columns)) if i not in kept]:
        notes.append(f"Skipped the empty, unnamed {listed('column', dropped)}.")
    frame = pl.DataFrame({name: columns[i] for name, i in zip(names, kept, strict=True)})
    return RawTable(frame, body.row_numbers, body.notes + notes)


def _is_blank(column: pl.Series) -> bool:
    return not (column.str.contains(r"\S").any() if column.dtype == pl.String else column.count())


def _ends_with_totals(grid: pl.DataFrame, least_rows: int) -> bool:
    """A label such as "Total" that no other row has, and then nothing but numbers."""
    if grid.height < least_rows:
        return False
    filled = [(i, cell) for i, cell in enumerate(grid.row(-1)) if cell and cell.strip()]
    is_label = grid.to_series(filled[0][0]).str.contains(_TOTAL_LABEL)
    sums = pl.Series([cell for _, cell in filled[1:]], dtype=pl.String)
    return is_label[-1] and is_label.sum() == 1 and len(sums) > 0 and sums.str.contains(r"\d").all()
