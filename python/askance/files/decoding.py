"""Turns a file's bytes into UTF-8, in blocks of whole lines."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import chardet

from .errors import FileError

# A table has too few words to tell these from cp1252, which is far commoner: with them on offer,
# the £ of a British file comes out as Ł or ฃ, and a Norwegian ø as ų.
_NEVER_GUESSED = ("cp1250", "cp1257", "iso-8859-2", "cp874", "tis-620", "cp1258")
# Below this chardet has met no word, only a sign such as £, and its ranking is noise.
_MIN_CONFIDENCE = 0.005
LONGEST_ROW = 2**26


@dataclass(frozen=True)
class Decoded:
    data: bytes
    """Valid UTF-8. Most files are that already, and Polars takes nothing else."""
    notes: list[str]
    plain_utf8: bool
    last: bool


def decode(blocks: Iterable[tuple[bytes, bool]], given: str | None) -> Iterator[Decoded]:
    """ASCII is the same in every encoding, so the first other block decides which this is."""
    decoder, notes, plain, rest = None, [], True, b""
    for index, (block, last) in enumerate(blocks):
        try:
            if decoder is None and (given or not block.isascii()):
                encoding = codecs.lookup(given or _detect(block)).name.removesuffix("-sig")
                b"a".decode(encoding, "ignore")  # refuses codecs such as hex
                decoder, plain = codecs.getincrementaldecoder(encoding)(), encoding == "utf-8"
                if not (given or plain):
                    name = encoding.replace("-", "_")
                    notes = [f"Read the text as {name}. If letters look wrong, pass --encoding."]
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
            yield Decoded(b"".join([rest, memoryview(data)[:end]]), notes, plain, last)
            rest = b""
        if len(rest := rest + data[end:]) > LONGEST_ROW:
            raise FileError(f"A row is longer than the limit of {LONGEST_ROW:,} bytes.")


def _detect(block: bytes) -> str:
    found = chardet.detect(
        block,
        max_bytes=len(block),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_NEVER_GUESSED,
        prefer_superset=True,
    )
    if found["encoding"] is None:
        raise FileError("This is binary data, or text in an encoding that needs --encoding.")
    return found["encoding"] if found["confidence"] >= _MIN_CONFIDENCE else "cp1252"
