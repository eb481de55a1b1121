"""`askance drift`: whether a table has shifted from a reference."""

from argparse import Namespace

from .. import drift
from ..files.cells import kind_of
from ..report.comparison import compare, verdict
from .arguments import DEFAULT_ALPHA
from .inputs import read_input
from .models import fit_settings
from .outputs import check_outputs, write_report
from .terminal import Shown, print_json, print_table


def run(options: Namespace) -> None:
    check_outputs(options)
    reference = read_input(options.reference, options)
    before = reference.features()
    kinds = {cells.name: kind_of(cells.dtype) for cells in before if cells.count()}
    table = read_input(options.table, options, kinds)
    settings = fit_settings(options, reference)
    after = table.features()
    alpha = options.alpha or DEFAULT_ALPHA
    result = drift(before, after, alpha, **settings)
    if options.report:
        from ..report.shift import drift_page

        write_report(options, drift_page(reference.name, table.name, before, after, result, alpha))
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
