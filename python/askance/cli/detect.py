"""`askance detect`: a table's strange rows."""

from argparse import Namespace

from .._commands.defaults import ALPHA
from .._commands.detecting import detect
from ..files import given_flags
from .arguments import refuse
from .models import fit_settings
from .outputs import check_outputs, note_report
from .terminal import print_findings


def run(options: Namespace) -> None:
    check_outputs(options)
    if options.target is None:
        refuse(options, "--effort", "needs --target: a detector has nothing to tune")
    found = detect(
        options.table,
        options.normal,
        options.target,
        alpha=options.alpha or ALPHA,
        effort=options.effort,
        output=options.output,
        scheduler=options.scheduler,
        top=options.top,
        **fit_settings(options)._asdict(),
        **given_flags(options),
    )
    print_findings(found, options.top, written=options.output is not None)
    if options.report:
        found.report(options.report)
    note_report(options)
