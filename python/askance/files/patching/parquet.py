"""Patches Parquet. The schema, the metadata, the row groups and the compression stay."""

import base64
import io
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import product
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import FileError, first_line, listed, quoted
from ..names import unique_names
from ..parquet import folder_parts, open_parquet
from .patch import Patch

_GROUP_CELLS = 2**24  # a larger row group is split, so that it need not fit in memory
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}
_OR_CONVERT = "Ask for a .csv or .jsonl copy instead."


def patch_parquet(stored: IO[bytes] | Path, patches: Iterable[Patch], out: IO[bytes]) -> None:
    """The files of a folder become one, with a column for each key=value folder."""
    parts: Mapping[Any, Mapping[str, str | None]] = {stored: {}}
    if isinstance(stored, Path):
        parts = {stored / part: keys for part, keys in folder_parts(stored)[0].items()}
    try:
        with open_parquet(next(iter(parts))) as first:
            schema, settings = _schema(parts), _settings(first)
            metadata = first.metadata.metadata or {}
            if not schema.equals(first.schema_arrow):
                metadata[b"ARROW:schema"] = base64.b64encode(schema.serialize().to_pybytes())
        rest, before = iter(patches), 0
        coming = next(rest, None)
        with pq.ParquetWriter(out, schema, **settings) as writer:
            for table in _groups(parts, schema):
                own = defaultdict(list)
                while coming and coming.file_row <= before + table.num_rows:
                    own[coming.column].append(coming)
                    coming = next(rest, None)
                for name, some in own.items():
                    at = unique_names(schema.names).index(name)
                    cells = _patched(table.column(at).chunk(0), schema.field(at), some, before)
                    table = table.set_column(at, schema.field(at), cells)
                writer.write_table(table, row_group_size=table.num_rows)
                before += table.num_rows
            if metadata:
                writer.add_key_value_metadata(metadata)
    except pa.ArrowException as error:
        raise FileError(
            f"The schema cannot be kept ({first_line(error)}). {_OR_CONVERT}"
        ) from error


def _schema(parts: Mapping[Any, Mapping[str, str | None]]) -> pa.Schema:
    schemas = []
    for source, keys in parts.items():
        with open_parquet(source) as file:
            own = file.schema_arrow
            _require_microseconds(file, source)
        added = [pa.field(key, pa.string()) for key in keys if key not in own.names]
        schemas.append(pa.schema([*own, *added], own.metadata))
    return schemas[0] if len(schemas) == 1 else pa.unify_schemas(schemas)


def _require_microseconds(file: pq.ParquetFile, source: IO[bytes] | Path) -> None:
    """INT96 times are read in microseconds, which is all that Spark stores in them."""
    stored = {column.path for column in file.schema if column.physical_type == "INT96"}
    if not (names := [name for name in file.schema_arrow.names if name in stored]):
        return
    with pq.ParquetFile(source) as finest:
        for micro, nano in zip(
            *(f.iter_batches(columns=names) for f in (file, finest)), strict=True
        ):
            # Beyond 2262, both sides overflow alike.
            if not micro.cast(nano.schema, safe=False).equals(nano):
                raise FileError(
                    f"The nanoseconds of the INT96 {listed('column', names)} cannot be kept. Save "
                    "the file with Parquet's own timestamps first."
                )


def _groups(parts: Mapping[Any, Mapping[str, str | None]], schema: pa.Schema) -> Iterator[pa.Table]:
    for source, keys in parts.items():
        with open_parquet(source) as file:
            rows = max(_GROUP_CELLS // file.metadata.num_columns, 1)
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(rows, [group], use_threads=False):
                    table = pa.Table.from_batches([batch])
                    if not table.schema.equals(schema):
                        columns = [
                            table[field.name]
                            if field.name in batch.schema.names
                            else pa.repeat(pa.scalar(keys.get(field.name), field.type), len(table))
                            for field in schema
                        ]
                        table = pa.table(columns, schema.names).cast(schema)
                    yield table


def _settings(file: pq.ParquetFile) -> dict[str, Any]:
    """Those with which Arrow stores each column as the file does."""
    wanted, metadata = _stored_types(file.schema), file.metadata
    group = metadata.row_group(0) if metadata.num_row_groups else None
    chunks = [group.column(i) for i in range(group.num_columns)] if group else []
    codecs = [_CODECS.get(chunk.compression, chunk.compression) for chunk in chunks]
    names = (
        "use_deprecated_int96_timestamps",
        "store_decimal_as_integer",
        "write_time_adjusted_to_utc",
    )
    misfits = []
    for choices in product((False, True), repeat=len(names)):
        settings = {name: True for name, chosen in zip(names, choices, strict=True) if chosen}
        # Lists keep the names that their items have.
        settings |= {"store_schema": False, "use_compliant_nested_type": False}
        pq.ParquetWriter(trial := io.BytesIO(), file.schema_arrow, **settings).close()
        schema = pq.ParquetFile(trial).schema
        pairs = zip(schema, _stored_types(schema), wanted, strict=True)
        misfits.append([column.path for column, made, own in pairs if made != own])
        if not misfits[-1]:
            paths = [column.path for column in schema]
            return settings | {"compression": dict(zip(paths, codecs, strict=False)) or "snappy"}
    name = quoted(min(misfits, key=len)[0])
    raise FileError(f"The Parquet type of column {name} cannot be kept. {_OR_CONVERT}")


def _stored_types(schema: pq.ParquetSchema) -> list[tuple[object, ...]]:
    types: list[tuple[object, ...]] = []
    for column in schema:
        logical = json.loads(column.logical_type.to_json())
        # An annotation that says what the physical type does is optional.
        plain = logical.get("isSigned") and f"INT{logical['bitWidth']}" == column.physical_type
        meaning = {key: value for key, value in logical.items() if "converted" not in key}
        types.append((column.physical_type, {"Type": "None"} if plain else meaning))
    return types


def _patched(cells: pa.Array, field: pa.Field, patches: Sequence[Patch], before: int) -> pa.Array:
    if not pa.types.is_dictionary(cells.type):
        return _spliced(cells, [_cell(patch, cells.type) for patch in patches], patches, before)
    levels = cells.dictionary
    codes = {level: code for code, level in enumerate(levels.to_pylist())}
    fixed = cells.type.ordered or any(b"ENUM" in key for key in field.metadata or ())
    chosen = []
    for patch in patches:
        (level,) = (cell := _cell(patch, levels.type)).to_pylist()
        if level is not None and level not in codes:
            if fixed:
                raise patch.refused("it is none of the levels that the column's type allows")
            codes[level], levels = len(levels), pa.concat_arrays([levels, cell])
        chosen.append(pa.array([codes.get(level)]).cast(cells.type.index_type))
    indices = _spliced(cells.indices, chosen, patches, before)
    return pa.DictionaryArray.from_arrays(indices, levels, ordered=cells.type.ordered)


def _spliced(
    cells: pa.Array, new: Sequence[pa.Array], patches: Sequence[Patch], before: int
) -> pa.Array:
    pieces, done = [], 0
    for patch, cell in zip(patches, new, strict=True):
        row = patch.file_row - 1 - before
        pieces += [cells[done:row], cell]
        done = row + 1
    return pa.concat_arrays([*pieces, cells[done:]])


def _cell(patch: Patch, kind: pa.DataType) -> pa.Array:
    textual = kind in (pa.string(), pa.large_string(), pa.string_view())
    value = patch.text if textual else patch.value
    if value is not None and pa.types.is_decimal(kind):
        value = Decimal(str(value))
    try:
        if not (isinstance(kind, pa.BaseExtensionType) or (isinstance(value, str) and not textual)):
            return pa.array([value]).cast(kind)
    except pa.ArrowException:
        pass
    raise patch.refused(f"the column's type, {kind}, cannot hold it")
