"""Matches the names of two tables' columns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

# One slip in five letters. At 0.75, min_price would be taken for max_price.
_MIN_LIKENESS = 0.8
_MIN_LETTERS = 4


class ColumnChange(NamedTuple):
    """A column that only one of a table and its reference has."""

    kind: Literal["absent", "added", "renamed"]
    column: str
    new_name: str | None = None
    """Of a column that seems to be renamed."""

    @property
    def cause(self) -> str:
        if self.kind == "renamed":
            return f"column {self.column} is absent; is it now {self.new_name}?"
        return f"column {self.column} is {'absent' if self.kind == 'absent' else 'new'}"


def changes_in_words(changes: Sequence[ColumnChange]) -> str:
    """A sentence to follow another, or nothing."""
    counts = Counter(change.kind for change in changes)
    return (
        f" Columns: {', '.join(f'{n:,} {kind}' for kind, n in counts.items())}." if counts else ""
    )


def column_changes(absent: Sequence[str], added: Sequence[str]) -> list[ColumnChange]:
    changes, unclaimed = [], list(added)
    for name in absent:
        if (new_name := close_name(name, unclaimed)) is not None:
            unclaimed.remove(new_name)
        changes.append(ColumnChange("absent" if new_name is None else "renamed", name, new_name))
    return changes + [ColumnChange("added", name) for name in unclaimed]


def close_name(name: str, others: Iterable[str]) -> str | None:
    """The one that differs only in case and punctuation, by a slip or by an extra word."""
    likeness, best = max(((_likeness(name, other), other) for other in others), default=(0, ""))
    return best if likeness >= _MIN_LIKENESS else None


def _likeness(name: str, other: str) -> float:
    words = [re.findall(r"[^\W_]+", text.casefold()) for text in (name, other)]
    a, b = map("".join, words)
    if re.findall(r"\d+", a) != re.findall(r"\d+", b) or not (a and b):
        return 0  # sales_2023 is not sales_2024
    few, many = sorted(map(set, words), key=len)
    one_word = few < many and len(many - few) == 1
    one_letter = len(a) == len(b) and sum(x != y for x, y in zip(a, b, strict=True)) == 1
    near = (one_word or one_letter) and min(len(a), len(b)) >= _MIN_LETTERS
    return max(SequenceMatcher(None, a, b).ratio(), _MIN_LIKENESS * near)
