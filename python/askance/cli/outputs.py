"""Checks where a command will write before it works, and writes there afterwards."""

import os
from argparse import Namespace
from collections.abc import Iterable

import polars as pl

from .. import files
from ..files.destination import output_format
from .messages import note


def check_outputs(options: Namespace) -> None:
    """No output may be an input or another output, and only a table can go to standard output."""
    protected = _inputs(options)
    if protected.count("-") > 1:
        raise ValueError("Only one input can come from standard input.")
    for flag in ("output", "report", "checkpoint"):
        if (path := getattr(options, flag)) is None:
            continue
        files.check_output(path, protected)
        if flag == "output" and options.command != "fit":
            output_format(path)
        elif path == "-":
            raise ValueError(f"--{flag} needs the name of a file, not '-'.")
        if path != "-":
            protected.append(os.path.abspath(path))


def write_table(options: Namespace, parts: Iterable[tuple[files.Source, pl.DataFrame]]) -> None:
    for message in files.write(parts, options.output or "-", protected=_inputs(options)):
        note(message)


def write_report(options: Namespace, page: str) -> None:
    with files.atomic_output(options.report, _inputs(options)) as file:
        file.write(page.encode())
    note(f"Wrote {options.report}.")


def _inputs(options: Namespace) -> list[str]:
    paths = (options.table, options.normal, options.reference, options.model)
    return [path for path in paths if path is not None]
