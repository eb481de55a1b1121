"""What `check` changes in a copy of a table: repairs of form, and what a person approved."""

from .changes import Changes
from .copying import CorrectedCopy
from .corrector import Corrector
from .review import Review

__all__ = ["Changes", "CorrectedCopy", "Corrector", "Review"]
