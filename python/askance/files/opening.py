"""Opens an input so that it can be read more than once, in blocks."""

import gzip
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from .errors import FileError
from .formats import GZIP_SIGNATURE

_HEAD_BYTES = 16


class Opened:
    """A pipe is copied to a nameless temporary file, which goes when the process does."""

    def __init__(self, path: str) -> None:
        file = sys.stdin.buffer if path == "-" else self._owned(Path(path).open("rb"))  # noqa: SIM115
        self._file = file if path != "-" and file.seekable() else self._copy_of(file)
        self._file.seek(0)
        self._gzipped = self._file.read(len(GZIP_SIGNATURE)) == GZIP_SIGNATURE

    def head(self) -> bytes:
        with self.content() as content:
            return content.read(_HEAD_BYTES)

    def blocks(self, size: int) -> Iterator[tuple[bytes, bool]]:
        """Each block, and whether it is the last."""
        with self.content() as content:
            block = content.read(size)
            if not block or (block.isspace() and len(block) != size):
                raise FileError("The file is empty.")
            while block:
                following = content.read(size)
                yield block, not following
                block = following

    def seekable(self) -> IO[bytes]:
        """The content as a real file, for the formats that are not read from front to back."""
        if self._gzipped:
            with self.content() as content:
                self._file, self._gzipped = self._copy_of(content), False
        self._file.seek(0)
        return self._file

    @contextmanager
    def content(self) -> Iterator[IO[bytes]]:
        self._file.seek(0)
        try:
            yield cast(IO[bytes], gzip.open(self._file)) if self._gzipped else self._file  # noqa: SIM115
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise FileError(f"The gzip data is cut short or damaged ({error}).") from error

    def _copy_of(self, source: IO[bytes]) -> IO[bytes]:
        copy = self._owned(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(source, copy)
        copy.flush()
        return copy

    def _owned(self, file: IO[bytes]) -> IO[bytes]:
        weakref.finalize(self, file.close)
        return file
