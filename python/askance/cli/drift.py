"""`askance drift`: whether a table has shifted from a reference."""

from argparse import Namespace

from .._commands.comparing import Comparison, compare
from .._commands.defaults import ALPHA
from ..files import given_flags
from ..files.display import printable
from ..report.comparison import effect, in_words
from .models import fit_settings
from .outputs import check_outputs, note_report
from .terminal import Shown, print_json, print_table


def run(options: Namespace) -> bool:
    check_outputs(options)
    conditions = set(options.fail_on or ())
    if conditions - {"findings", "drift", "columns"}:
        raise ValueError("drift flags no rows, so --fail-on takes drift or columns.")
    found = compare(
        options.reference,
        options.table,
        options.alpha or ALPHA,
        tolerance=options.tolerance,
        groups=options.group,
        **fit_settings(options)._asdict(),
        **given_flags(options),
    )
    if options.report:
        found.report(options.report)
    note_report(options)
    if options.json:
        print_json(found.to_dict())
    else:
        _print(found, options.top)
    shifted = found.drift.shifted and conditions - {"columns"}
    return bool(shifted or (conditions and found.changed_columns))


def _print(found: Comparison, top: int) -> None:
    for change in found.changed_columns:
        print(printable(change.cause))
    if found.changed_columns:
        print()
    shown = found.drift.columns[:top]
    pairs = [in_words(c, found._reference.typed, found._batch.typed) for c in shown]
    styles = ["bold red" if c.shifted else "" for c in shown]
    verdicts = ["shifted" if c.shifted else "small" * (c.p_value <= found.alpha) for c in shown]
    print_table(
        [
            Shown("column", [c.name for c in shown], wraps=True, styles=styles),
            Shown("effect", [effect(c) for c in shown], numeric=True),
            Shown("p-value", [f"{c.p_value:.2g}" for c in shown], numeric=True),
            Shown("", verdicts, styles=styles),
            Shown("reference", [was for was, _ in pairs], wraps=True),
            Shown("new", [now for _, now in pairs], wraps=True),
        ]
    )
    print("\nAn effect is the share of the rows that would have to change to undo the shift.")
    print(found.summary())
