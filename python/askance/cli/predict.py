"""`askance predict`: a saved model's answers for new rows."""

import sys
from argparse import Namespace

import polars as pl

from .._commands.models import TargetModel
from .._commands.predicting import predict, preview
from .._inputs import Input
from ..files import given_flags
from ..files.display import cell_text, counted, rounded
from .findings import show_findings
from .models import load_model
from .outputs import check_outputs
from .terminal import Shown, as_many_as_fit, print_table, user_column

# The mean, the median, an interval and two p-values.
_ALWAYS_SHOWN = 6


def run(options: Namespace) -> bool:
    check_outputs(options)
    model, flags, output = load_model(options), given_flags(options), options.output
    asked = {
        name: getattr(options, name) for name in ("target", "quantiles", "interval", "explain")
    }
    predicts = isinstance(model, TargetModel)
    on_terminal = predicts and output is None and not options.json and sys.stdout.isatty()
    if on_terminal and not (options.report or options.fail_on):
        _print(*preview(model, options.table, options.top, flags, **asked))
        return False
    if predicts and output is None and not (on_terminal or options.json):
        output = "-"
    found = predict(
        model,
        options.table,
        output=output,
        scheduler=options.scheduler,
        top=options.top,
        **asked,
        **flags,
    )
    if on_terminal:
        rows, added = found._first_rows()
        _print(next(rows.slices(options.top)), added[: options.top], found._shown.totals.rows)
    return show_findings(found, options, written=predicts or output is not None)


def _print(table: Input, added: pl.DataFrame, rows: int) -> None:
    answers = [
        Shown(
            cells.name.replace("_p_value", " p"),
            [rounded(v) if isinstance(v, float) else cell_text(v) for v in cells],
            numeric=cells.dtype.is_numeric(),
        )
        for cells in added
    ]
    first = answers[:_ALWAYS_SHOWN]
    answers = [*first, *as_many_as_fit(answers[_ALWAYS_SHOWN:], first)]
    pairs = zip(table.original, table.typed.dtypes, strict=True)
    own = (user_column(cells, dtype.is_numeric()) for cells, dtype in pairs)
    print_table([*as_many_as_fit(own, answers), *answers])
    if rows > added.height:
        print(f"\nThe first {added.height} of {counted(rows, 'row')}. Write all with -o FILE.")
