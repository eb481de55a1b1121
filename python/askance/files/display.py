"""A user's values as short, harmless text, for a terminal, a page or a plot."""

import datetime
import math
import unicodedata
from typing import Any

_MAX_DIGITS = 15


def printable(text: str, longest: int | None = None) -> str:
    """On one line, with escape codes and invisible characters spelt out."""
    if longest is not None and len(text) > longest:
        text = text[: longest - 1] + "…"
    return "".join(
        c if c.isprintable() or unicodedata.category(c) == "Zs" else ascii(c)[1:-1] for c in text
    )


def exact(text: str | None) -> str:
    """In quotes, with every space and every loose accent to be seen."""
    spelt = (
        ascii(c)[1:-1] if unicodedata.combining(c) or not c.isprintable() else c for c in text or ""
    )
    return f"'{''.join(spelt)}'"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rounded(value: float, spread: float = math.inf) -> str:
    """At least three digits: enough to show a tenth of `spread`, or else every whole digit."""
    if not math.isfinite(value) or value == 0:
        return f"{value:zg}"
    magnitude = math.floor(math.log10(abs(value)))
    if 0 < spread < math.inf:
        digits = max(3, magnitude - math.floor(math.log10(spread)) + 2)
    else:
        digits = max(3, magnitude + 1 if magnitude < _MAX_DIGITS else 0)
    return cell_text(float(f"{value:.{digits}g}"))


def cell_text(cell: object) -> str:
    """A typed cell as a person would write it. A missing one is empty."""
    match cell:
        case None:
            return ""
        case bool():
            return "true" if cell else "false"
        case float():
            return f"{cell:.{_MAX_DIGITS}g}"
        case datetime.datetime() | datetime.time():
            return str(cell.replace(microsecond=0, tzinfo=None)).removesuffix(":00")
        case _:
            return str(cell)


def json_ready(value: Any) -> Any:
    """NaN and infinity are not JSON, and become None."""
    match value:
        case float():
            return value if math.isfinite(value) else None
        case dict():
            return {key: json_ready(item) for key, item in value.items()}
        case list() | tuple():
            return (list if isinstance(value, list) else tuple)(map(json_ready, value))
        case _:
            return value
