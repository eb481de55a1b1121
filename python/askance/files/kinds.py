"""Decides what one column of text holds, leaving open what the column alone cannot settle."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from .column_types import BOOLEAN_LETTERS, BOOLEAN_WORDS, ColumnType
from .numerals import find_unit, is_plainly_numeric
from .times import CLOCK_PATTERN, DATE_PATTERN, clock_dtype, date_dtype

TEXT = ColumnType(pl.String())
_SAMPLE_SIZE = 1000
_IP_ADDRESS = r"^(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)$"
# A point that cannot stand between thousands.
_SURE_FRACTION = r"^-?0\.|\.(?:[0-9]{1,2}|[0-9]{4,})$"
# Past both limits the words are no accident: the column holds codes, some of them all digits.
_MOST_STRAY_WORDS = 3
_MOST_STRAY_SHARE = 0.1
_DTYPE_WITHOUT_VALUES: dict[str | None, pl.DataType] = {
    None: pl.Float64(),
    "number": pl.Float64(),
    "boolean": pl.Boolean(),
    "time": pl.Datetime("us"),
}


def sample_of(values: pl.Series) -> pl.Series:
    """Evenly spaced, because files are often sorted."""
    step = len(values) // _SAMPLE_SIZE + 1
    return values if step == 1 else values.gather_every(step)


def candidate_types(
    values: pl.Series, wanted: str | None, conventions: Mapping[str, str | None]
) -> list[ColumnType]:
    """The types that fit a column's non-null cells best: several if they fit equally well."""
    if wanted == "category":
        return [TEXT]
    if values.is_empty():
        return [ColumnType(_DTYPE_WITHOUT_VALUES[wanted])]
    sample = sample_of(values)
    plain = wanted in (None, "number") and is_plainly_numeric(sample)
    if plain and conventions["number"] != "," and sample.str.contains(_SURE_FRACTION).any():
        return [ColumnType(pl.Float64(), ".", required=wanted is not None)]
    if wanted == "boolean" or (wanted is None and _is_boolean(sample) and _is_boolean(values)):
        return [ColumnType(pl.Boolean(), required=wanted is not None)]
    if wanted is None and not plain and _is_surely_text(sample):
        return [TEXT]

    guess = ColumnType(pl.Float64()) if plain else _number_or_time(values, sample, wanted)
    guess = replace(guess, required=wanted is not None)
    given = conventions[guess.kind]
    candidates = _best_fitting(guess.rivals(), sample)
    likeliest = candidates[0] if given is None else replace(guess, convention=given)
    if wanted is None and not _mostly_fits(likeliest, sample):
        return [TEXT]
    if given is not None:
        candidates = [likeliest]
    elif len(candidates) > 1 and len(sample) < len(values) and _convention_matters(guess, values):
        candidates = _best_fitting(candidates, values)
    if guess.kind == "number" and wanted is None and _is_digit_code(values):
        return [TEXT]
    return candidates


def with_whole_numbers(column_type: ColumnType, values: pl.Series) -> ColumnType:
    """Int64 in place of Float64 where it holds every value."""
    if column_type.dtype != pl.Float64 or values.is_empty() or column_type.convention in values[0]:
        return column_type
    whole = replace(column_type, dtype=pl.Int64())
    return column_type if whole.parse(values).has_nulls() else whole


def _is_boolean(values: pl.Series) -> bool:
    words = set(values.str.to_lowercase().unique())
    # A lone F or N is as likely to be a sex or a compass point.
    return words <= BOOLEAN_WORDS.keys() or any(words == pair.keys() for pair in BOOLEAN_LETTERS)


def _is_surely_text(sample: pl.Series) -> bool:
    # 192.168.100.200 would pass for a number with points between thousands.
    return not sample.str.contains(r"\d").any() or sample.str.contains(_IP_ADDRESS).all()


def _number_or_time(values: pl.Series, sample: pl.Series, wanted: str | None) -> ColumnType:
    dates, clocks = (sample.str.contains(p).sum() for p in (DATE_PATTERN, CLOCK_PATTERN))
    if wanted == "number":
        dates = 0  # but a model knows clock times and durations as numbers of seconds
    if wanted == "time" or 2 * max(dates, clocks) > len(sample):
        return ColumnType(date_dtype(values) if dates >= clocks else clock_dtype(values))
    return ColumnType(pl.Float64(), unit=find_unit(sample))


def _convention_matters(guess: ColumnType, values: pl.Series) -> bool:
    return values.str.contains("[.,]" if guess.kind == "number" else r"^\d\d?[-/.]\d").any()


def _best_fitting(candidates: list[ColumnType], values: pl.Series) -> list[ColumnType]:
    if not _convention_matters(candidates[0], values):
        return candidates
    fits = [candidate.parse(values).count() for candidate in candidates]
    return [candidate for candidate, fit in zip(candidates, fits, strict=True) if fit == max(fits)]


def _mostly_fits(candidate: ColumnType, sample: pl.Series) -> bool:
    # Cells in a rival convention are a fault to report, and no sign of a text column.
    strays = sample
    for reading in (candidate, *candidate.rivals()):
        strays = strays.filter(reading.parse(strays).is_null())
        if strays.is_empty():
            return True
    share = len(strays) / len(sample)
    return share <= _MOST_STRAY_SHARE or (share < 0.5 and strays.n_unique() <= _MOST_STRAY_WORDS)


def _is_digit_code(values: pl.Series) -> bool:
    """Leading zeros, or more digits than an integer holds, mark an identifier."""
    suspects = values.filter(values.str.contains(r"^(?:0\d+|\d{19,})$"))
    if suspects.is_empty() or values.str.contains(r"^[-+]?\d*[.,]\d+$").any():
        return False
    return suspects.str.starts_with("0").any() or suspects.cast(pl.Int64, strict=False).has_nulls()
