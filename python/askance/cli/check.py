"""`askance check`: the cells that are probably wrong."""

from argparse import Namespace

from .._check import check
from ..files import given_flags
from .findings import show_findings
from .models import fit_settings
from .outputs import check_outputs


def run(options: Namespace) -> bool:
    check_outputs(options)
    found = check(
        options.table,
        options.normal,
        output=options.output,
        fixed=options.fixed,
        review=options.review,
        top=options.top,
        **fit_settings(options)._asdict(),
        **given_flags(options),
    )
    return show_findings(found, options, written=options.output is not None or options.fixed == "-")
