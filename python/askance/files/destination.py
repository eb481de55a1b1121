"""Decides whether a path may be written, and writes it whole or not at all."""

import errno
import gzip
import os
import shutil
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO, cast

from .errors import FileError
from .formats import format_of_name, is_gzip_name


def check_output(path: str, protected: Sequence[str]) -> None:
    """Raises FileError unless a file can be written at `path` without harm to a protected one."""
    if path == "-":
        return
    target = Path(os.path.realpath(path))
    for other in protected:
        if _is_within(target, other):
            name = "the file on standard input" if other == "-" else other
            raise FileError(f"{path}: Writing here would change {name}. Choose another path.")
    if os.path.isdir(target) or path.endswith(os.sep):
        raise FileError(f"{path}: This is a folder. Give the name of a file.")
    if not os.path.isdir(target.parent):
        raise FileError(f"{path}: The folder {target.parent} does not exist.")
    needed = [path] if is_stream(path) else filter(os.path.exists, (target.parent, target))
    if not all(os.access(place, os.W_OK) for place in needed):
        raise FileError(f"{path}: There is no permission to write here.")


def check_table_output(path: str, protected: Sequence[str]) -> None:
    """`check_output`, and that the ending names a format that `write` knows."""
    check_output(path, protected)
    output_format(path)


def output_format(path: str) -> str:
    name = "csv" if path == "-" or is_stream(path) else format_of_name(path)
    if name in ("csv", "tsv", "jsonl") or (name in ("parquet", "xlsx") and not is_gzip_name(path)):
        return str(name)
    raise FileError(
        f"{path}: The name must end in .csv, .tsv or .jsonl (with or without .gz), "
        "or in .parquet or .xlsx."
    )


@contextmanager
def atomic_output(path: str, protected: Sequence[str] = ()) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only if the block ends without an error."""
    check_output(path, protected)
    if path == "-":
        sys.stdout.flush()
        try:
            yield sys.stdout.buffer
        except OSError as error:
            # Polars keeps only the text of the error.
            if os.strerror(errno.EPIPE) in str(error):
                raise BrokenPipeError from error
            raise
        sys.stdout.buffer.flush()
        return
    try:
        with open(path, "wb") if is_stream(path) else _replacing(path) as file:
            yield file
    except OSError as error:
        raise FileError(f"{path}: {error.strerror or error}.") from error


@contextmanager
def packed_output(path: str, protected: Sequence[str]) -> Iterator[IO[bytes]]:
    """`atomic_output`, through gzip if the name ends in .gz."""
    with atomic_output(path, protected) as file:
        if not is_gzip_name(path):
            yield file
            return
        with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
            yield cast(IO[bytes], packed)


@contextmanager
def _replacing(path: str) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".askance-{uuid.uuid4().hex}.tmp")
    try:
        # Unlike tempfile's private files, this one gets its permissions from the umask.
        with open(temporary, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def is_stream(path: str) -> bool:
    """A pipe or a device, which a rename would destroy."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _is_within(target: Path, protected: str) -> bool:
    """Whether `target` is the protected file under any name, or lies in the protected folder."""
    if protected != "-" and target == Path(os.path.realpath(protected)):
        return True
    for place in (target, *target.parents):
        with suppress(OSError, ValueError):
            guarded = os.fstat(sys.stdin.fileno()) if protected == "-" else os.stat(protected)
            if os.path.samestat(place.stat(), guarded) and not is_stream(str(place)):
                return True
    return False
