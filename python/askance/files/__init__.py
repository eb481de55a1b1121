"""Finds tables in files as people save them, and writes them back with columns added.

Polars is imported on first use, so that a command's `--help` does not wait for it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .destination import atomic_output, check_output, check_table_output
from .errors import FileError
from .options import ReadOptions, add_read_arguments, given_flags, read_options

if TYPE_CHECKING:
    from .reading import TableFile
    from .source import Source
    from .writing import write

__all__ = [
    "FileError",
    "ReadOptions",
    "Source",
    "TableFile",
    "add_read_arguments",
    "atomic_output",
    "check_output",
    "check_table_output",
    "given_flags",
    "read_options",
    "write",
]

_LAZY_MODULES = {"TableFile": ".reading", "Source": ".source", "write": ".writing"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY_MODULES[name], __name__), name)
