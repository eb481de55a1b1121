"""Takes a file or a frame to typed rows. The rules are the engine's; Polars holds the cells."""

from .reader import Reader, open_table, read_table
from .rows import Input

__all__ = ["Input", "Reader", "open_table", "read_table"]
