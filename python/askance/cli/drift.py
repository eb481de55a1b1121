"""`askance drift`: whether a table has shifted from a reference."""

from argparse import Namespace

from .._commands.comparing import compare_tables
from .._commands.defaults import ALPHA
from .._findings import write_page
from ..files import given_flags
from ..report.comparison import compare, verdict
from .models import fit_settings
from .outputs import check_outputs, note_report
from .terminal import Shown, print_json, print_table


def run(options: Namespace) -> None:
    inputs, alpha = check_outputs(options), options.alpha or ALPHA
    reference, table, result = compare_tables(
        options.reference, options.table, alpha, fit_settings(options), given_flags(options)
    )
    before, after = reference.typed, table.typed
    if options.report:
        from ..report.shift import drift_page

        page = drift_page(reference.name, table.name, before, after, result, alpha)
        write_page(options.report, page, inputs)
    note_report(options)
    if options.json:
        columns = [c._asdict() | {"shifted": c.p_value <= alpha} for c in result.columns]
        print_json(result._asdict() | {"alpha": alpha, "columns": columns})
        return
    shown = result.columns[: options.top]
    pairs = [compare(before.get_column(c.name), after.get_column(c.name)) for c in shown]
    styles = ["bold red" if c.p_value <= alpha else "" for c in shown]
    print_table(
        [
            Shown("column", [c.name for c in shown], wraps=True, styles=styles),
            Shown("shift", [f"{max(c.statistic, 0):z.1f}" for c in shown], numeric=True),
            Shown("p-value", [f"{c.p_value:.2g}" for c in shown], numeric=True),
            Shown("reference", [was for was, _ in pairs], wraps=True),
            Shown("new", [now for _, now in pairs], wraps=True),
        ]
    )
    print(f"\n{verdict(result, alpha)}")
