"""Checks where a command will write before it works."""

import os
from argparse import Namespace

from .. import files
from ..files.destination import output_format
from .arguments import SAVES_A_MODEL
from .messages import note


def check_outputs(options: Namespace) -> list[str]:
    """No output may be an input or another output, and only a table can go to standard output.

    Returns the inputs.
    """
    paths = (options.table, options.normal, options.reference, options.model, options.review)
    inputs = [path for path in paths if path is not None]
    protected = inputs.copy()
    if protected.count("-") > 1:
        raise ValueError("Only one input can come from standard input.")
    if [options.output, options.fixed, options.json and "-"].count("-") > 1:
        raise ValueError("Only one of -o, --fixed and --json can go to standard output.")
    for flag in ("output", "fixed", "report", "checkpoint"):
        if (path := getattr(options, flag)) is None:
            continue
        files.check_output(path, protected)
        if flag == "output" and options.command not in SAVES_A_MODEL:
            output_format(path)
        elif path == "-" and flag != "fixed":
            raise ValueError(f"--{flag} needs the name of a file, not '-'.")
        if path != "-":
            protected.append(os.path.abspath(path))
    return inputs


def note_report(options: Namespace) -> None:
    if options.report:
        note(f"Wrote {options.report}.")
