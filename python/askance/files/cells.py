"""Tidies cells before they are typed: padding goes, gaps become null, and dtypes become few."""

from collections.abc import Mapping, Sequence

import polars as pl

from .errors import listed
from .numerals import has_nan, is_plainly_numeric
from .options import ReadOptions
from .times import duration_text

MISSING_WORDS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "nat", "<na>", "null", "(null)", "none", "nil"}
    | {"missing", "\\n", "?", "-", "--", "\u2013", "—", "."}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
_FEW_VALUES = 300


def tidy_frame(
    frame: pl.DataFrame, options: ReadOptions, expected: Mapping[str, str]
) -> tuple[pl.DataFrame, list[str]]:
    """Each column as tidy text, unless it already has a type of the kind that is wanted."""
    missing = sorted(MISSING_WORDS | {word.strip().lower() for word in options.missing})
    columns = {}
    gap_words: set[str] = set()
    with_gap_words = []
    for column in frame:
        # Polars would take a name such as "^a.*$" for a pattern.
        cells = _standard_dtype(column.alias(""))
        if expected.get(column.name) not in (None, kind_of(cells.dtype)):
            cells = as_text(cells)
        suspect = cells.dtype == pl.String and (options.missing or not is_plainly_numeric(cells))
        if suspect and not _has_few_tidy_values(cells, missing):
            cells = _trimmed(cells)
            is_gap = cells.str.to_lowercase().is_in(missing)
            if is_gap.any():
                if words := set(cells.filter(is_gap).unique()) - {""}:
                    gap_words |= words
                    with_gap_words.append(column.name)
                cells = cells.set(is_gap, None)
        columns[column.name] = cells
    words_read = listed("value", sorted(gap_words))
    note = f"Read the {words_read} as missing in {listed('column', with_gap_words)}."
    return pl.DataFrame(columns), [note] if gap_words else []


def _trimmed(text: pl.Series) -> pl.Series:
    text = text.str.strip_chars("\0").str.strip_chars().str.normalize("NFC")
    return text.str.replace_all("\N{NO-BREAK SPACE}", " ", literal=True)


def _has_few_tidy_values(text: pl.Series, missing: Sequence[str]) -> bool:
    """Most long text columns are categories, and it is enough to look at their levels."""
    if len(text) < 10 * _FEW_VALUES or text.head(10 * _FEW_VALUES).n_unique() > _FEW_VALUES:
        return False
    levels = text.unique()
    return _trimmed(levels).equals(levels) and not levels.str.to_lowercase().is_in(missing).any()


def first_matches(frame: pl.DataFrame, sought: Sequence[tuple[int, str]]) -> list[int | None]:
    """For each column's position and pattern, the first row that matches. One query serves all."""
    found = frame.select(
        pl.nth(position).str.contains(pattern).arg_true().first().alias(str(index))
        for index, (position, pattern) in enumerate(sought)
    )
    return list(found.row(0)) if sought else []


def kind_of(dtype: pl.DataType) -> str:
    if dtype.is_numeric():
        return "number"
    if dtype.is_temporal():
        return "time"
    return "boolean" if dtype == pl.Boolean else "category"


def as_text(cells: pl.Series) -> pl.Series:
    """Any column as text: JSON for nested values, hexadecimal for bytes."""
    cells = with_hex_bytes(cells).alias("")
    if cells.dtype.is_nested():
        wrapped = cells.to_frame("v").to_struct()
        encoded = wrapped.struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")
        return encoded.set(cells.is_null(), None)
    if cells.dtype == pl.Duration:
        return duration_text(cells)
    text = cells.cast(pl.String)
    # Category 3 must be the same level whether a file stores it as an integer or as a float.
    return text.str.strip_suffix(".0") if cells.dtype.is_float() else text


def with_hex_bytes(cells: pl.Series) -> pl.Series:
    """JSON and CSV have no bytes, at any depth of nesting."""
    if "Binary" not in str(cells.dtype):
        return cells
    return cells.to_frame("v").select(_hex_bytes(pl.col("v"), cells.dtype)).to_series()


def _hex_bytes(value: pl.Expr, dtype: object) -> pl.Expr:
    if isinstance(dtype, pl.Struct):
        return value.struct.with_fields(_hex_bytes(pl.field(f.name), f.dtype) for f in dtype.fields)
    if isinstance(dtype, pl.List | pl.Array):
        return value.cast(pl.List(dtype.inner)).list.eval(_hex_bytes(pl.element(), dtype.inner))
    return value.bin.encode("hex") if dtype == pl.Binary else value


def _standard_dtype(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_integer():
        narrowed = cells.cast(pl.Int64, strict=False)
        return narrowed if narrowed.null_count() == cells.null_count() else as_text(cells)
    if cells.dtype.is_numeric():
        numbers = cells.cast(pl.Float64)
        return numbers.fill_nan(None) if has_nan(numbers) else numbers
    return as_text(cells) if kind_of(cells.dtype) == "category" else cells
