"""Gives every column a name of its own."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from .errors import listed


def numbered_name(index: int) -> str:
    return f"column_{index + 1}"


def unique_names(names: Sequence[str], reserved: Iterable[str] = ()) -> list[str]:
    """Repeats become name_2, name_3..., and a name that is already unique never changes."""
    used = set(reserved)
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


def header_names(header: Sequence[str]) -> tuple[list[str], list[str]]:
    """The column names for a header's cells, and a note if any had to be made up."""
    written = [unicodedata.normalize("NFC", cell.strip()) for cell in header]
    fillers = unique_names([numbered_name(index) for index in range(len(written))], written)
    names = unique_names([name or filler for name, filler in zip(written, fillers, strict=True)])
    made_up = [new for old, new in zip(written, names, strict=True) if old != new]
    note = f"Blank or repeated names in the header became {listed('column', made_up)}."
    return names, [note] if made_up else []
