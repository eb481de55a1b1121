"""Copies a file with some cells replaced, and everything else as it was."""

from .copy import PatchedCopy, check_copy_output
from .patch import Patch

__all__ = ["Patch", "PatchedCopy", "check_copy_output"]
