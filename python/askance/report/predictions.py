"""The page of a model's predictions for new rows."""

import numpy as np
import polars as pl

from .._commands.models import TargetModel, target_for
from .._findings import Findings
from .._inputs import Input
from ..files.display import cell_text, counted, printable, rounded
from . import page
from .listing import causes_and_findings, notes
from .page import Cell, Row
from .targets import model_figures

_MAX_COLUMNS = 30
_LONGEST_CELL = 40


def predictions_page(
    found: Findings, model: TargetModel, rows: Input, target: str, has_target: bool
) -> str:
    """`rows` are those to plot."""
    totals, doubts = found._shown.totals, found._shown.p_values is not None
    facts = {"Rows": f"{totals.rows:,}"} | ({"Flagged": f"{totals.flagged:,}"} if doubts else {})
    truth = target_for(model, rows, target) if has_target else None
    features = rows.features_for(model, target)
    blocks = [
        page.facts(facts),
        causes_and_findings(found, "Predictions to doubt") if found.causes.height else "",
        _first_rows(found),
        page.gallery(model_figures(model, features, truth, np.arange(len(rows)))),
        notes(found),
    ]
    title = f"Predictions of {target or 'the target'} for {rows.name}"
    return page.document(title, found.summary(), blocks)


def _first_rows(found: Findings) -> str:
    rows, answers = found._first_rows()
    own, identifier = rows.original.to_dict(), found._shown.identifier
    first = [] if identifier is None else [own.pop(identifier)]
    columns = [*first, *answers[:, :_MAX_COLUMNS], *list(own.values())[:_MAX_COLUMNS]]
    added = range(len(first), len(first) + min(answers.width, _MAX_COLUMNS))
    cells = [_cells(column, i in added) for i, column in enumerate(columns)]
    numbers = [Cell(str(n), n, "number") for n in rows.source.row_numbers]
    header = ["Row", *(printable(column.name, _LONGEST_CELL) for column in columns)]
    table = page.table(header, [Row(row) for row in zip(numbers, *cells, strict=True)])
    introduction = f"The first {counted(len(rows), 'row')}, numbered as in the file."
    return page.section("Predictions", introduction, table)


def _cells(column: pl.Series, added: bool) -> list[Cell]:
    if added and column.dtype.is_float():
        return [Cell("" if v is None else rounded(v), v, "number") for v in column]
    return [Cell(printable(cell_text(value), _LONGEST_CELL)) for value in column]
