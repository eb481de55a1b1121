"""Gives every column a name of its own."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from .errors import listed

SAVED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
"""What pandas and Dask call an index without a name when they save it."""


def numbered_name(index: int) -> str:
    return f"column_{index + 1}"


def unique_names(names: Sequence[str], reserved: Iterable[str] = ()) -> list[str]:
    """Repeats become name_2, name_3..., and a name that is already unique never changes."""
    used = set(reserved)
    if len(set(names)) == len(names) and used.isdisjoint(names):
        return list(names)
    taken = used | set(names)
    repeats: Counter[str] = Counter()
    result = []
    for name in names:
        unique = name
        if name in used:
            while unique in taken:
                repeats[name] += 1
                unique = f"{name}_{repeats[name] + 1}"
        used.add(unique)
        taken.add(unique)
        result.append(unique)
    return result


def stacked_labels(rows: Sequence[Sequence[str]], main: int) -> list[str]:
    """The labels in row `main` of a header. Where one is blank or repeated, it is joined with those
    above and below it: "North in", "North out". A merged cell has its text in its first column."""
    width = len(rows[main])
    stack = [[*row[:width], *[""] * (width - len(row))] for row in rows]
    for level, row in enumerate(stack):
        for c in range(1, width):
            same_group = all(above[c] == above[c - 1] for above in stack[:level])
            if not row[c] and same_group and any(lower[c] for lower in stack[level + 1 :]):
                row[c] = row[c - 1]
    uses = Counter(stack[main])
    return [
        label if label and uses[label] == 1 else " ".join(dict.fromkeys(filter(None, column)))
        for label, column in zip(stack[main], zip(*stack, strict=True), strict=True)
    ]


def name_columns(
    labels: Sequence[str] | None, width: int, is_blank: Callable[[int], bool]
) -> tuple[dict[str, int], list[str]]:
    """Each column's name and position, and notes. One with neither a label nor cells is dropped."""
    kept = [i for i in range(width) if (labels and labels[i]) or not is_blank(i)]
    if labels is None:
        # Position is all that identifies these columns, so an empty one keeps its place.
        kept = list(range(kept[-1] + 1 if kept else 0))
    first = kept[0] if kept else 0
    written = [unicodedata.normalize("NFC", labels[i]) if labels else "" for i in kept]
    fillers = (
        written if all(written) else unique_names([numbered_name(i - first) for i in kept], written)
    )
    names = unique_names([name or filler for name, filler in zip(written, fillers, strict=True)])
    notes = []
    if labels and (made_up := [new for old, new in zip(written, names, strict=True) if old != new]):
        notes.append(f"Blank or repeated names in the header became {listed('column', made_up)}.")
    if dropped := sorted(set(range(1, width + 1)) - {i + 1 for i in kept}):
        notes.append(f"Skipped the empty, unnamed {listed('column', dropped)}.")
    return dict(zip(names, kept, strict=True)), notes
