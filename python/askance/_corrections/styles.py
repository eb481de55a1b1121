"""Writes a value as the other cells of its column are written, by their example."""

import calendar
import datetime
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import Decimal
from typing import Any, TypeVar

import polars as pl

from .._column_format import ColumnFormat
from ..files.cells import value_text

Item = TypeVar("Item", bound=Hashable)
Examples = Sequence[tuple[str, Any]]
Style = Callable[[Any], str]

_EXAMPLES = 1000
_NUMBER = re.compile(r"(\D*?)([.,]?\d(?:[\d.,'\u2019\s]*\d)?)(\D*)")
_TIME_TOKEN = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)
_OFFSET = re.compile(r"([-+])(\d\d):?(\d\d)?\s*$")


def gap_text(written: pl.Series, typed: pl.Series, unreadable: pl.Series) -> str | None:
    """How the column says that a value is missing."""
    return _commonest(written.filter(typed.is_null() & unreadable.is_null())[:_EXAMPLES], None)


def style_of(written: pl.Series, typed: pl.Series, known: ColumnFormat) -> Style:
    """From a column's texts and their values."""
    filled = pl.DataFrame({"text": written, "value": typed}).drop_nulls()
    examples = filled.gather_every(filled.height // _EXAMPLES + 1).rows()
    if known.kind == "category":
        # The space after the commas of "1, York, 2.5".
        indent = min((text[: -len(text.lstrip())] for text, _ in examples), key=len, default="")
        return lambda text: indent + text.strip()
    if known.kind == "boolean":
        return lambda truth: _commonest((t for t, v in examples if v == truth), value_text(truth))
    if known.layout in ("whole", "decimal"):
        return _number_style(examples, known.decimal or ".")
    return _time_style(examples, zoned=known.layout == "zoned_date_time")


def _commonest(items: Iterable[Item], default: Item) -> Item:
    return next((item for item, _ in Counter(items).most_common(1)), default)


def _number_style(examples: Examples, mark: str) -> Style:
    """Its sign, currency or unit, its marks, and the zeros that pad its fractions."""
    parts = [(m[1], m[2], m[3], v) for text, v in examples if (m := _NUMBER.fullmatch(text))]
    positive = _commonest(((before, after) for before, _, after, v in parts if v > 0), ("", ""))
    signed = re.sub(r"^(\s*)\+?", r"\1-", positive[0]), positive[1]
    negative = _commonest(((before, after) for before, _, after, v in parts if v < 0), signed)
    wholes = (digits.partition(mark)[0] for _, digits, _, v in parts if abs(v) >= 1000)
    grouping = _commonest((re.sub(r"\d", "", whole)[:1] for whole in wholes), "")
    fractions = [digits.partition(mark)[2] for _, digits, _, _ in parts]
    # Only a fraction that is absent or ends in 0 shows how far the column pads.
    lengths = [len(fraction) for fraction in fractions if fraction[-1:] in ("", "0")]
    even = set(map(len, fractions))
    places = _commonest(lengths, even.pop() if len(even) == 1 else 0)

    def written(value: float) -> str:
        number = Decimal(value_text(abs(value)))
        decimals = max(places, -int(number.as_tuple().exponent))
        digits = f"{number:,.{decimals}f}".translate({ord(","): grouping, ord("."): mark})
        return digits.join(negative if value < 0 else positive)

    return written


def _time_style(examples: Examples, zoned: bool) -> Style:
    """Each token of the usual cell is the field that explains it in the most cells like it."""

    def outline(text: str) -> tuple[str, str]:
        offset = _OFFSET.search(text) if zoned else None
        return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", text)), offset[0] if offset else ""

    usual = _commonest((outline(text) for text, _ in examples), ("", ""))
    shift = datetime.timedelta()
    if offset := _OFFSET.search(usual[1]):
        minutes = 60 * int(offset[2]) + int(offset[3] or 0)
        shift = datetime.timedelta(minutes=-minutes if offset[1] == "-" else minutes)
    alike = [(text.removesuffix(usual[1]), v) for text, v in examples if outline(text) == usual]
    spellings = [_spellings(value, shift) for _, value in alike]
    template: list[tuple[str, int] | str] = []
    for tokens in zip(*(_TIME_TOKEN.findall(text) for text, _ in alike), strict=True):
        taken = {token[0] for token in template if isinstance(token, tuple)}
        pairs = list(zip(tokens, spellings, strict=True))
        agreeing: dict[tuple[str, int] | str, int] = {
            (field, way): sum(token == own[field][way] for token, own in pairs)
            for field, ways in spellings[0].items()
            for way in range(len(ways))
            if field not in taken
        }
        agreeing |= dict(Counter(tokens).most_common(1))
        template.append(max(agreeing, key=agreeing.__getitem__))

    def written(value: Any) -> str:
        own = _spellings(value, shift)
        return "".join(t if isinstance(t, str) else own[t[0]][t[1]] for t in template) + usual[1]

    return written


def _spellings(value: Any, shift: datetime.timedelta) -> dict[str, list[str]]:
    """The ways to write each field of a date, a time or a duration."""

    def digits(number: int) -> list[str]:
        return [f"{number:02}", str(number)]

    def cases(*words: str) -> list[str]:
        return [spelling for word in words for spelling in (word, word.upper(), word.lower())]

    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(int(value.total_seconds()), 60)
        return {
            "hour": digits(minutes // 60),
            "minute": digits(minutes % 60),
            "second": digits(seconds),
        }
    fields = {}
    if isinstance(value, datetime.date):
        value += shift
        month, day = calendar.month_name[value.month], calendar.day_name[value.weekday()]
        fields = {
            "year": [f"{value.year:04}", f"{value.year % 100:02}"],
            "month": digits(value.month) + cases(month[:3], month),
            "day": digits(value.day),
            "weekday": cases(day[:3], day),
        }
    if isinstance(value, datetime.datetime | datetime.time):
        fields |= {
            "hour": digits(value.hour) + digits((value.hour - 1) % 12 + 1),
            "minute": digits(value.minute),
            "second": digits(value.second),
            "fraction": [f"{value.microsecond:06}000"[:count] for count in range(1, 10)],
            "half": cases(*(("Am", "A") if value.hour < 12 else ("Pm", "P"))),
        }
    return fields
