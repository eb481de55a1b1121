"""Turns a file's bytes into text."""

import math
from dataclasses import dataclass

import charset_normalizer

from .errors import FileError

# One Windows code page for each script. The Latin pages differ in so few letters that a table
# cannot tell them apart, so all but the commonest need --encoding.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932", "gb18030", "cp949"]
# The detector expects prose, and finds this much disorder in any table.
_USUAL_CHAOS = 0.1


@dataclass(frozen=True)
class Decoded:
    text: str
    notes: list[str]
    plain_utf8: bool


def decode(data: bytes, encoding: str | None) -> Decoded:
    notes = []
    if encoding is None:
        matches = charset_normalizer.from_bytes(
            data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
        )
        match = min(matches, key=_implausibility, default=None)
        if match is None:
            raise FileError("This is binary data, or text in an encoding that needs --encoding.")
        encoding = match.encoding
        if encoding != "utf_8":
            notes = [f"Read the text as {encoding}. If letters look wrong, pass --encoding."]
    try:
        text = data.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise FileError(f"Cannot read the text ({error}). Check --encoding.") from error
    plain_utf8 = encoding.lower() in ("utf_8", "utf-8", "utf8") and not text.startswith("\ufeff")
    return Decoded(text.removeprefix("\ufeff"), notes, plain_utf8)


def _implausibility(match: charset_normalizer.CharsetMatch) -> tuple[float, int]:
    # Bytes are hardly ever valid Unicode by chance.
    chaos = 0.0 if match.encoding.startswith("utf") else max(match.chaos, _USUAL_CHAOS)
    return chaos, _ENCODINGS.index(match.encoding)
