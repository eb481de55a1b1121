"""Reads numbers as people write them: 1.234,5 or $1,234.50 or (12) or 12 %."""

import math

import polars as pl

_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF"
_UNIT = (
    rf"^[-+(\u2212]?\s*({_CURRENCY})\s*[-\u2212]?[\d.]"
    rf"|\d\s*({_CURRENCY}|%|°[CF]?)\)?$|\d\s([\p{{L}}/²³]+)$"
)
# A word after a number is a unit only if the column repeats it, as an address would not.
_LEAST_SHARE_WITH_WORD_UNIT = 0.8


def is_surely_finite(numbers: pl.Series) -> bool:
    """A sum is a direct call, and so far cheaper than an expression on each of many columns."""
    return math.isfinite(numbers.sum())


def is_plainly_numeric(cells: pl.Series) -> bool:
    """Whether every cell is a number as a program prints it, which needs no closer look."""
    numbers = cells.cast(pl.Float64, strict=False)
    return numbers.null_count() == cells.null_count() and not has_nan(numbers)


def has_nan(numbers: pl.Series) -> bool:
    return not is_surely_finite(numbers) and numbers.alias("").is_nan().any()


def find_unit(sample: pl.Series) -> str:
    """The currency, percent sign or unit that stands beside a column's numbers, or ""."""
    before, after, word = sample.str.extract_groups(_UNIT).struct.unnest()
    for units, least in (
        (before.fill_null(after), 1),
        (word, _LEAST_SHARE_WITH_WORD_UNIT * len(sample)),
    ):
        if units.count():
            commonest: str = units.drop_nulls().mode().sort()[0]
            if (units == commonest).sum() >= least:
                return commonest
    return ""


def parse_numbers(cells: pl.Series, decimal: str, unit: str, dtype: pl.DataType) -> pl.Series:
    """Null where a cell is not a number that `dtype` holds."""
    if decimal == "." and not unit:
        plain = cells.cast(dtype, strict=False)
        if plain.null_count() == cells.null_count():
            return plain
    return pl.select(_plain_spelling(pl.lit(cells), decimal, unit).cast(dtype, strict=False))[:, 0]


def _plain_spelling(cell: pl.Expr, decimal: str, unit: str) -> pl.Expr:
    bare = (
        cell.str.replace(unit, "", literal=True)
        .str.normalize("NFKC")
        .str.strip_chars()
        .str.replace(r"^\(\s*(.*?)\s*\)$|^(.*\d)-$|^[-\u2212\u2013]\s*(.*)$", "-${1}${2}${3}")
    )
    group = "[, '\u2019]" if decimal == "." else "[. '\u2019]"
    # Groups of two are the Indian lakh and crore.
    grouped = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    number = rf"(?i)^[-+]?(?:(?:{grouped}|\d*)(?:[{decimal}]\d*)?(?:e[-+]?\d+)?|inf|infinity)$"
    valid = bare.str.contains(number)
    if unit == "%":
        # Beside 12%, a bare 0.12 may or may not be the same quantity.
        valid &= cell.str.contains("%|^0$")
    return pl.when(valid).then(bare.str.replace_all(group, "").str.replace(",", ".", literal=True))
