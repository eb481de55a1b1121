"""The table formats, and how a file's name or first bytes tell them apart."""

from pathlib import PurePath

FORMAT_OF_ENDING = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".xlsx": "xlsx",
    ".npy": "npy",
}
FORMATS = tuple(dict.fromkeys(FORMAT_OF_ENDING.values()))
GZIP_SIGNATURE = b"\x1f\x8b"

_FORMAT_OF_SIGNATURE = {
    b"PAR1\x15": "parquet",
    b"PK\x03\x04": "xlsx",  # any workbook: the library tells xlsx, xlsm, xlsb and ods apart
    b"\xd0\xcf\x11\xe0": "xlsx",  # xls
    b"\x93NUMPY": "npy",
    b'{"': "jsonl",
}


def is_gzip_name(path: str) -> bool:
    return path.lower().endswith(".gz")


def ending_of(path: str) -> str:
    return PurePath(path.lower().removesuffix(".gz")).suffix


def format_of_name(path: str) -> str | None:
    return FORMAT_OF_ENDING.get(ending_of(path))


def format_of_content(data: bytes) -> str | None:
    return next(
        (name for mark, name in _FORMAT_OF_SIGNATURE.items() if data.startswith(mark)), None
    )
