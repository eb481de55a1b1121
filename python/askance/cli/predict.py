"""`askance predict`: a saved model's answers for new rows."""

import sys
from argparse import Namespace

import polars as pl

from .._commands.predicting import Predictions, score_table
from .._commands.streaming import Destination
from .._inputs import Input
from ..distribution import Predictor
from ..files import given_flags
from ..files.display import counted, rounded
from .models import load_model
from .outputs import check_outputs
from .terminal import Shown, as_many_as_fit, print_findings, print_table, user_column


def run(options: Namespace) -> None:
    inputs = check_outputs(options)
    model, table, flags = load_model(options), options.table, given_flags(options)
    if not isinstance(model, Predictor):
        output = Destination(options.output, inputs)
        found = score_table(model, table, output, options.top, options.scheduler, flags)
        print_findings(found, options.top, written=options.output is not None)
        return
    predictions = Predictions(model, options.target, options.quantiles, options.interval)
    if options.output is None and sys.stdout.isatty():
        _print(*predictions.preview(table, options.top, flags))
    else:
        predictions.write(
            table, Destination(options.output or "-", inputs), options.scheduler, flags
        )


def _print(table: Input, added: pl.DataFrame, rows: int) -> None:
    answers = [
        Shown(
            cells.name.replace("_p_value", " p"),
            ["" if value is None else rounded(value) for value in cells],
            numeric=True,
        )
        for cells in added
    ]
    pairs = zip(table.original, table.typed.dtypes, strict=True)
    own = (user_column(cells, dtype.is_numeric()) for cells, dtype in pairs)
    print_table([*as_many_as_fit(own, answers), *answers])
    if rows > added.height:
        print(f"\nThe first {added.height} of {counted(rows, 'row')}. Write all with -o FILE.")
