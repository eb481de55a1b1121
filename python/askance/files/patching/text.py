"""Patches CSV, TSV and JSON Lines. Every byte outside the patched cells stays."""

import codecs
import io
import json
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from typing import IO, Any, NamedTuple

from ..shapes import SAMPLE_ROWS
from ..source import Layout
from .patch import Patch, by_row

_ROWS_AT_ONCE, _CHARACTERS_AT_ONCE = 2**10, 2**20
_BEFORE_KEY, _BEFORE_VALUE = re.compile(r'\s*[{,]\s*(?=")'), re.compile(r"\s*:\s*")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str
    patch: Patch


class _Lines:
    """A file's lines as text, which go on to the copy as the bytes that they were.

    Decoding and encoding would not do, since cp932 has two codes for some characters.
    """

    def __init__(self, content: IO[bytes], encoding: str, out: IO[bytes]) -> None:
        head, self._out, self._taken = content.read(4), out, list[str]()
        content.seek(0)
        if encoding in ("utf-16", "utf-32"):
            big = head.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
            encoding += "-be" if big else "-le"
        if encoding.startswith("utf") and head.startswith(mark := "\ufeff".encode(encoding)):
            out.write(content.read(len(mark)))
        # Latin-1 has a character for each byte. It serves wherever a line ends as in ASCII.
        self._encoding = encoding
        self._carrier = "latin-1" if "\n".encode(encoding) == b"\n" else encoding
        self._source = io.TextIOWrapper(content, self._carrier, newline="")

    def __iter__(self) -> Iterator[str]:
        carrier, encoding = self._carrier, self._encoding
        for line in self._source:
            self._taken.append(line)
            yield line.encode(carrier).decode(encoding)

    def skip(self, records: Iterator[object], count: int) -> None:
        for left in range(count, 0, -_ROWS_AT_ONCE):
            deque(islice(records, min(left, _ROWS_AT_ONCE)), 0)
            self._out.write(self._take())

    @property
    def record(self) -> str:
        """The lines that have been read since the last call of `skip` or `edit`."""
        return "".join(self._taken).encode(self._carrier).decode(self._encoding)

    def edit(self, edits: Iterable[_Edit]) -> None:
        text, data, encoding = self.record, self._take(), self._encoding
        for start, end, new, patch in sorted(edits, key=lambda edit: -edit.start):
            before, through = (len(text[:at].encode(encoding)) for at in (start, end))
            text = text[:start] + new + text[end:]
            data = data[:before] + new.encode(encoding, "replace") + data[through:]
            if data.decode(encoding, "replace") != text:
                raise patch.refused(f"the file's encoding, {encoding}, cannot hold it")
        self._out.write(data)

    def copy_rest(self) -> None:
        while text := self._source.read(_CHARACTERS_AT_ONCE):
            self._out.write(text.encode(self._carrier))

    def close(self) -> None:
        self._source.detach()  # or it would close the input

    def _take(self) -> bytes:
        data = "".join(self._taken).encode(self._carrier)
        self._taken.clear()
        return data


def patch_delimited(
    content: IO[bytes], layout: Layout, patches: Iterable[Patch], out: IO[bytes]
) -> None:
    syntax, done = layout.syntax, 0

    def edit(record: str, cells: Sequence[str], patch: Patch) -> _Edit:
        position = layout.positions[patch.column]
        found = cells[position] if position < len(cells) else None
        if found is None or found.lstrip(" ") != (patch.old or "").lstrip(" "):
            raise patch.not_found()
        start, end = syntax.span(record, position)
        if (text := syntax.written(patch.text or "", record.startswith('"', start))) is None:
            raise patch.refused("the file has no quoting for a separator or a line break")
        return _Edit(start, end, text, patch)

    with closing(_Lines(content, layout.encoding, out)) as lines:
        records = syntax.records(lines)
        for row, own in by_row(patches):
            lines.skip(records, row - done - 1)
            cells, done = next(records, []), row
            lines.edit([edit(lines.record, cells, patch) for patch in own])
        lines.copy_rest()


def patch_json_lines(
    content: IO[bytes], layout: Layout, patches: Iterable[Patch], out: IO[bytes]
) -> None:
    with closing(_Lines(content, layout.encoding, io.BytesIO())) as lines:
        top = [json.loads(line) for line in islice(filter(str.strip, lines), SAMPLE_ROWS)]
    content.seek(0)
    with closing(_Lines(content, layout.encoding, out)) as lines:
        records, done = filter(str.strip, lines), 0
        for row, own in by_row(patches):
            lines.skip(records, row - done - 1)
            if next(records, None) is None:
                raise own[0].not_found()
            lines.edit([_json_edit(lines.record, patch, top) for patch in own])
            done = row
        lines.copy_rest()


def _json_edit(line: str, patch: Patch, top: Sequence[dict[str, Any]]) -> _Edit:
    members = _members(line)
    last = max((end for _, _, end in members.values()), default=line.index("{") + 1)
    old, start, end = members.get(patch.column, (None, last, last))
    if isinstance(old, str) and old != patch.old:
        raise patch.not_found()
    usual = Counter(type(r[patch.column]) for r in top if r.get(patch.column) is not None)
    kind = max(usual, key=usual.__getitem__) if usual and patch.approved else type(old)
    text = json.dumps(_json_value(patch, kind), ensure_ascii=line.isascii() and "\\u" in line)
    if patch.column not in members:
        spaced = '": ' in line
        key = json.dumps(patch.column, ensure_ascii=False)
        text = f"{(', ' if spaced else ',') * bool(members)}{key}:{' ' * spaced}{text}"
    return _Edit(start, end, text, patch)


def _json_value(patch: Patch, kind: type) -> object:
    """Of the type that the key's other values have."""
    value = patch.value
    if value is None or kind is str or not isinstance(value, str | int | float):
        return patch.text
    if isinstance(value, str) and kind is not type(None):
        with suppress(ValueError):
            return json.loads(value)
    if isinstance(value, float) and value.is_integer() and kind is int:
        return int(value)
    return value


def _members(line: str) -> dict[str, tuple[object, int, int]]:
    """Each value of an object, and where it stands."""
    decode, members, end = json.JSONDecoder().raw_decode, {}, 0
    while marks := _BEFORE_KEY.match(line, end):
        key, end = decode(line, marks.end())
        colon = _BEFORE_VALUE.match(line, end)
        assert colon is not None
        value, end = decode(line, colon.end())
        members[key] = value, colon.end(), end
    return members
