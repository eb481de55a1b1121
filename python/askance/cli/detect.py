"""`askance detect`: a table's strange rows."""

from argparse import Namespace

from .._commands.defaults import ALPHA
from .._commands.detecting import detect
from .findings import show_findings
from .models import learning
from .outputs import check_outputs


def run(options: Namespace) -> bool:
    check_outputs(options)
    found = detect(
        options.table,
        options.normal,
        options.target,
        alpha=options.alpha or ALPHA,
        effort=options.effort,
        output=options.output,
        top=options.top,
        **learning(options),
    )
    return show_findings(found, options, written=options.output is not None)
