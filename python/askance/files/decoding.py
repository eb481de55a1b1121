"""Turns a file's bytes into text, in blocks that end where a record does."""

import codecs
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import charset_normalizer

from .errors import FileError

# One Windows code page for each script. The Latin pages differ in so few letters that a table
# cannot tell them apart, so all but the commonest need --encoding.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932", "gb18030", "cp949"]
# The detector expects prose, and finds this much disorder in any table.
_USUAL_CHAOS = 0.1
_LONGEST_RECORD = 2**26


@dataclass(frozen=True)
class Decoded:
    text: str
    notes: list[str]
    plain_utf8: bool
    last: bool


def decode(blocks: Iterable[tuple[bytes, bool]], given: str | None) -> Iterator[Decoded]:
    """ASCII is the same in every encoding, so the first other block decides which this is."""
    decoder, notes, plain = None, [], True
    for index, (block, last) in enumerate(blocks):
        try:
            if decoder is None and (given or not block.isascii()):
                encoding = codecs.lookup(given or _detect(block, last)).name
                b"a".decode(encoding, "ignore")  # refuses codecs such as hex
                decoder, plain = codecs.getincrementaldecoder(encoding)(), encoding == "utf-8"
                if not (given or plain):
                    name = encoding.replace("-", "_")
                    notes = [f"Read the text as {name}. If letters look wrong, pass --encoding."]
            text = decoder.decode(block, last) if decoder else block.decode()
        except (LookupError, UnicodeError) as error:
            raise FileError(f"Cannot read the text ({error}). Check --encoding.") from error
        if index == 0 and text.startswith("\ufeff"):
            text, plain = text[1:], False
        yield Decoded(text, notes, plain, last)


def whole_records(blocks: Iterable[Decoded], end_of: Callable[[str], int]) -> Iterator[Decoded]:
    """`end_of(text)` is where the last record that is surely complete ends."""
    rest = ""
    for block in blocks:
        text = rest + block.text
        end = len(text) if block.last else end_of(text)
        if end:
            yield replace(block, text=text[:end])
        rest = text[end:]
        if len(rest) > _LONGEST_RECORD:
            raise FileError(
                f"A row is longer than {_LONGEST_RECORD:,} characters. It starts {rest[:40]!r}. "
                "Look there for a quote that is not closed."
            )


def end_of_lines(text: str) -> int:
    # A final \r may be half of a line end.
    return max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1


def _detect(block: bytes, last: bool) -> str:
    if not last and (end := max(block.rfind(b"\n"), block.rfind(b"\r")) + 1):
        # The detector needs whole characters, and a wide line end is padded with zeros.
        padding = len(block[end : end + 3]) - len(block[end : end + 3].lstrip(b"\0"))
        block = block[: end + (padding if block.startswith(codecs.BOM_UTF16_LE) else 0)]
    matches = charset_normalizer.from_bytes(
        block, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    match = min(matches, key=_implausibility, default=None)
    if match is None:
        raise FileError("This is binary data, or text in an encoding that needs --encoding.")
    return match.encoding


def _implausibility(match: charset_normalizer.CharsetMatch) -> tuple[float, int]:
    # Bytes are hardly ever valid Unicode by chance.
    chaos = 0.0 if match.encoding.startswith("utf") else max(match.chaos, _USUAL_CHAOS)
    return chaos, _ENCODINGS.index(match.encoding)
