"""The test of `askance drift`, on two files."""

from typing import Any, NamedTuple

from .._drift import Drift, drift
from .._inputs import Input, open_table
from .._tables import TableLike
from .roles import Roles
from .training import FitSettings


class Comparison(NamedTuple):
    reference: Input
    batch: Input
    result: Drift


def compare_tables(
    reference: TableLike, batch: TableLike, alpha: float, settings: FitSettings, flags: Any
) -> Comparison:
    """The batch is read as the reference was."""
    before = settings.open(reference, flags, Roles()).whole()
    formats = {c.name: before.source.formats[c.name] for c in before.typed if c.count()}
    after = open_table(batch, formats, **flags).whole()
    return Comparison(before, after, drift(before, after, alpha, **settings.for_table(before)))
