import warnings
from dataclasses import replace

from askance._column_format import ColumnFormat
from askance._inputs import open_table


def read(path, expected=None, as_levels=(), **flags):
    """The rows of a file, with all that the reader tells as their notes."""
    formats = {name: ColumnFormat(kind) for name, kind in (expected or {}).items()}
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        source = open_table(path, formats, as_levels, **flags).whole().source
    return replace(source, notes=[str(warning.message).partition(": ")[2] for warning in told])
