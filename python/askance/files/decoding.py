"""Turns a file's bytes into UTF-8, in blocks of whole lines."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import filterfalse, islice

import chardet

from .errors import FileError, quoted

# A table has too few words to tell these from cp1252: Norwegian's ø would be Lithuanian's ų.
_NEVER_GUESSED = ("cp1257", "cp1258")
# chardet models words, and reads 16 KB. Numbers would crowd the words out, and a sign such as £
# or °C is a letter in other code pages.
_WORD = re.compile(rb"[\0@-\xff]{3,}|[\x80-\xff]{2}")
_SAMPLE_WORDS, _NOTED_BYTES = 2000, 2**16
LONGEST_ROW = 2**26


@dataclass(frozen=True)
class Decoded:
    data: bytes
    """Valid UTF-8. Most files are that already, and Polars takes nothing else."""
    notes: list[str]
    encoding: str
    plain_utf8: bool
    last: bool


def decode(blocks: Iterable[tuple[bytes, bool]], given: str | None) -> Iterator[Decoded]:
    """ASCII is the same in every encoding, so the first other block decides which this is."""
    decoder, notes, encoding, plain, rest = None, [], "utf-8", True, b""
    for index, (block, last) in enumerate(blocks):
        try:
            if decoder is None and (given or not block.isascii()):
                encoding = codecs.lookup(given or _detect(block)).name.removesuffix("-sig")
                b"a".decode(encoding, "ignore")  # refuses codecs such as hex
                decoder, plain = codecs.getincrementaldecoder(encoding)(), encoding == "utf-8"
                notes = [] if given or plain else [_guess_note(block, encoding)]
            text = decoder.decode(block, last) if decoder else ""
            data = block if decoder is None or encoding == "utf-8" else text.encode()
        except (LookupError, UnicodeError) as error:
            raise FileError(f"Cannot read the text ({error}). Check --encoding.") from error
        if index == 0 and data.startswith(codecs.BOM_UTF8):
            data, plain = data.removeprefix(codecs.BOM_UTF8), False
        # A final \r may be half of a line end.
        end = data.rfind(b"\n") + 1
        end = len(data) if last else max(end, data.rfind(b"\r", end, -1) + 1)
        if end or last:
            yield Decoded(b"".join([rest, memoryview(data)[:end]]), notes, encoding, plain, last)
            rest = b""
        if len(rest := rest + data[end:]) > LONGEST_ROW:
            raise FileError(f"A row is longer than the limit of {LONGEST_ROW:,} bytes.")


def _detect(block: bytes) -> str:
    lines = filterfalse(bytes.isascii, block.splitlines())
    words = filterfalse(bytes.isascii, (word for line in lines for word in _WORD.findall(line)))
    found = chardet.detect(
        b" ".join(dict.fromkeys(islice(words, _SAMPLE_WORDS))),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_NEVER_GUESSED,
        prefer_superset=True,
        empty_input_encoding="cp1252",
    )
    if found["encoding"] is None:
        raise FileError("This is binary data, or text in an encoding that needs --encoding.")
    return found["encoding"]


def _guess_note(block: bytes, encoding: str) -> str:
    """An example lets the user judge the guess."""
    word = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", block[:_NOTED_BYTES].decode(encoding, "ignore"))
    example = f", as in {quoted(word[0])}" if word else ""
    name = encoding.replace("-", "_")
    return f"Read the text as {name}{example}. If letters look wrong, pass --encoding."
