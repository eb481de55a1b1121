"""Reads dates, times of day and durations as people write them."""

import polars as pl

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:\d{4}|\d\d)"
# A dotted date with a short year must be padded, or version 1.2.10 would be one.
_DATE = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]{_YEAR}|\d\d?\.\d\d?\.\d{{4}}|\d\d\.\d\d\.\d\d"
    rf"|{_DAY}[-/. ]+{_MONTH}[-/, ]+{_YEAR}|{_MONTH}[-/ ]{_DAY}[-/, ]+{_YEAR}"
)
_CLOCK = (
    r"(?<hour>\d{1,4}):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d(?:[.,]\d+)?))?\s?(?<half>[ap]m)?"
)
_ZONE = r"z|utc|gmt|(?<sign>[-+])(?<zone_hour>\d\d):?(?<zone_minute>\d\d)?"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "

DATE_PATTERN = rf"(?i)^(?:{_WEEKDAY})?(?<date>{_DATE})(?:[T, ]+{_CLOCK}\s?(?:{_ZONE})?)?$"
CLOCK_PATTERN = rf"(?i)^{_CLOCK}$"
_HAS_ZONE = rf"(?i):\d\d(?:[.,]\d+)?\s?(?:[ap]m)?\s?(?:{_ZONE})$"

# The shape of a date once its parts are joined by hyphens, and the format that reads it.
_UNAMBIGUOUS_FORMATS = {
    r"^\d{4}-": "%Y-%m-%d",
    r"^\d+-\pL+-\d{4}$": "%d-%b-%Y",
    r"^\d+-\pL+-\d\d$": "%d-%b-%y",
    r"^\pL+-\d+-\d{4}$": "%b-%d-%Y",
    r"^\pL+-\d+-\d\d$": "%b-%d-%y",
}
_LONG_YEAR, _SHORT_YEAR = r"^\d\d?-\d+-\d{4}$", r"^\d\d?-\d+-\d\d$"
_FORMATS_OF_ORDER = {
    "dmy": {_LONG_YEAR: "%d-%m-%Y", _SHORT_YEAR: "%d-%m-%y"},
    "mdy": {_LONG_YEAR: "%m-%d-%Y", _SHORT_YEAR: "%m-%d-%y"},
    "ymd": {_SHORT_YEAR: "%y-%m-%d"},
}


def date_dtype(cells: pl.Series) -> pl.DataType:
    if not cells.str.contains(":", literal=True).any():
        return pl.Date()
    return pl.Datetime("us", "UTC" if cells.str.contains(_HAS_ZONE).any() else None)


def clock_dtype(cells: pl.Series) -> pl.DataType:
    beyond_a_day = cells.str.contains(r"^(?:2[4-9]|[3-9]\d|\d{3,}):").any()
    return pl.Duration("us") if beyond_a_day else pl.Time()


def parse_times(cells: pl.Series, order: str, dtype: pl.DataType) -> pl.Series:
    """Null where a cell is not a value of `dtype`."""
    if dtype in (pl.Time, pl.Duration):
        elapsed = cells.str.extract_groups(CLOCK_PATTERN).struct.unnest().select(_clock())[:, 0]
        if dtype == pl.Duration:
            return elapsed
        return elapsed.dt.total_nanoseconds().cast(pl.Time, strict=False)
    iso = _parse_iso(cells, dtype)
    if iso is not None:
        return iso
    parts = cells.str.extract_groups(DATE_PATTERN).struct.unnest()
    offset = pl.duration(hours=_integer("zone_hour"), minutes=_integer("zone_minute").fill_null(0))
    to_utc = pl.when(pl.col("sign") == "-").then(offset).otherwise(-offset)
    zero = pl.duration(hours=0)
    moment = (
        _date(order).cast(pl.Datetime("us")) + _clock().fill_null(zero) + to_utc.fill_null(zero)
    )
    parsed = parts.lazy().select(pl.when(_integer("hour").fill_null(0) <= 24).then(moment))
    return parsed.collect().to_series().cast(dtype)


def duration_text(durations: pl.Series) -> pl.Series:
    """Hours, minutes and seconds, as a spreadsheet shows them."""
    length = pl.lit(durations).abs()
    sign = pl.when(pl.lit(durations) == length).then(pl.lit("")).otherwise(pl.lit("-"))
    rest = (length.dt.total_nanoseconds() % (3600 * 10**9)).cast(pl.Time).dt.to_string("%M:%S%.f")
    return pl.select(pl.format("{}{}:{}", sign, length.dt.total_hours(), rest)).to_series()


def _parse_iso(cells: pl.Series, dtype: pl.DataType) -> pl.Series | None:
    """The fast path, for a column that is ISO 8601 throughout."""
    if not cells.str.contains(r"^\d{4}-").all():
        return None
    if dtype == pl.Date:
        parsed = cells.str.to_date("%Y-%m-%d", strict=False)
    else:
        layout = "%Y-%m-%d %H:%M:%S%.f" + ("" if dtype == pl.Datetime("us") else "%#z")
        spaced = cells.str.replace("T", " ", literal=True)
        parsed = spaced.str.to_datetime(layout, time_unit="us", strict=False)
    return parsed if parsed.null_count() == cells.null_count() else None


def _date(order: str) -> pl.Expr:
    joined = (
        pl.col("date")
        .str.replace(r"(?i)(\d)(?:st|nd|rd|th)", "${1}")
        .str.replace(r"(\pL{3})\pL+", "${1}")
        .str.replace_all(r"[-/., ]+", "-")
    )
    return pl.coalesce(
        pl.when(joined.str.contains(shape)).then(joined).str.to_date(layout, strict=False)
        for shape, layout in (_UNAMBIGUOUS_FORMATS | _FORMATS_OF_ORDER[order]).items()
    )


def _clock() -> pl.Expr:
    half = pl.col("half").str.to_lowercase()
    hour = _integer("hour")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
    microseconds = (second * 1e6).round().cast(pl.Int64)
    return pl.duration(hours=hour, minutes=_integer("minute"), microseconds=microseconds)


def _integer(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64, strict=False)
