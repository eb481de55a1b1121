"""Turns findings and verdicts into patches."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import polars as pl

from .._inputs import Input
from .._inputs.interpretation import stored_format
from ..files.cells import TEXT_DTYPES, as_text, value_text
from ..files.display import counted
from ..files.errors import FileError, first_few, quoted
from ..files.formulas import is_formula
from ..files.patching import Patch
from .review import Review
from .styles import Style, gap_text, style_of
from .values import NoValue, values_of

_STALE = "no longer hold the reviewed value"
_NO_VALUE = "have no expected value (write NA to empty a cell)"
_RESAVED = "have an expected value that a spreadsheet may have saved as a number (review as xlsx)"
_WHOLE_ROW = "are whole rows, which a copy never drops"


class Corrector:
    """`sample` shows how each column is written, and `encoding` is that of its file."""

    def __init__(self, review: Review, sample: Input, encoding: str) -> None:
        self._review, self._sample, self._encoding = review, sample, encoding
        self._style = cache(self._learn_style)
        self._passed_over: dict[str, dict[int, str]] = defaultdict(dict)
        self._rows = 0

    @property
    def has_approvals(self) -> bool:
        return "fix" in self._review.verdicts["verdict"]

    def unreviewed(self, part: Input, cells: pl.DataFrame) -> pl.DataFrame:
        """The findings, but for those that the review calls right."""
        if self._review.verdicts.is_empty():
            return cells
        right = self._review.of(part, cells).filter("holds", verdict="right")
        return cells.join(right, ["row", "column"], "anti", nulls_equal=True, maintain_order="left")

    def patches(self, part: Input, cells: pl.DataFrame) -> list[Patch]:
        """In the order of their rows. Each is a real change."""
        self._rows = int(part.source.positions[-1]) + 1
        verdicts = self._review.of(part, cells)
        approved = list(self._approved(part, verdicts.filter(verdict="fix")))
        vetoed = verdicts.filter(verdict="right")
        repairs = cells.filter(~is_formula(pl.col("repaired"))).join(
            vetoed, ["row", "column"], "anti"
        )
        patches = {(p.file_row, p.column): p for p in (*self._repairs(part, repairs), *approved)}
        return [p for _, p in sorted(patches.items()) if (p.text or None) != (p.old or None)]

    def notes(self) -> list[str]:
        """On the approvals that could not be followed, once every part has passed."""
        beyond = self._review.verdicts.filter(pl.col("row") >= self._rows, verdict="fix")
        self._pass_over(beyond, _STALE)
        return [
            f"{self._review.label}: Passed over {counted(len(cells), 'approval')} for cells that "
            f"{why}: {first_few((cells[line] for line in sorted(cells)), len(cells))}."
            for why, cells in self._passed_over.items()
        ]

    def _pass_over(self, verdicts: pl.DataFrame, why: str) -> None:
        for row, name, line in verdicts["row", "column", "line"].rows():
            column = f" of {quoted(name)}" if name else ""
            self._passed_over[why][line] = f"row {row}{column} (line {line})"

    def _approved(self, part: Input, verdicts: pl.DataFrame) -> Iterator[Patch]:
        expected, suggested = pl.col("expected").str.strip_chars(), pl.col("suggested")
        codes = [name for name, known in part.source.formats.items() if known.kind == "category"]
        same_number = expected.cast(pl.Float64, strict=False) == suggested.cast(
            pl.Float64, strict=False
        )
        for why, fault in {
            _WHOLE_ROW: pl.col("column").is_null(),
            _STALE: ~pl.col("holds"),
            _NO_VALUE: expected.fill_null("") == "",
            _RESAVED: pl.col("column").is_in(codes) & same_number & (expected != suggested),
        }.items():
            self._pass_over(verdicts.filter(fault), why)
            verdicts = verdicts.filter(~fault.fill_null(False))
        for (name,), own in verdicts.group_by("column", maintain_order=True):
            yield from self._in_column(part, name, own)

    def _in_column(self, part: Input, name: str, verdicts: pl.DataFrame) -> Iterator[Patch]:
        rows = part[verdicts["row"].to_numpy() - part.source.positions[0]]
        stored, known = rows.original.get_column(name), rows.source.formats[name]
        is_text = stored.dtype in TEXT_DTYPES
        if not is_text:
            known = stored_format(stored, known)
        style, gap = self._style(name) if is_text else (value_text, None)
        values, typed = (
            values_of(verdicts["expected"], known, style),
            verdicts["expected"].to_list(),
        )
        texts = []
        for value, text, line in zip(values, typed, verdicts["line"], strict=True):
            if isinstance(value, NoValue):
                raise FileError(f"{self._review.label}: Row {line}: {quoted(text)} {value}.")
            texts.append(
                gap if value is None else style(text if known.kind == "category" else value)
            )
        checked = values_of(pl.Series(texts, dtype=pl.String), known, style)
        olds, now = as_text(stored), rows.typed.get_column(name)
        for i, file_row in enumerate(rows.source.row_numbers):
            # The examples may not show how to write this value, such as its seconds.
            text = texts[i] if checked[i] == values[i] else value_text(values[i])
            value = text.strip() if text and isinstance(values[i], str) else values[i]
            if is_text or now[i] != value or (value is None and olds[i] is not None):
                yield Patch(file_row, name, olds[i], text, value, approved=True)

    def _learn_style(self, name: str) -> tuple[Style, str | None]:
        written = as_text(self._sample.original.get_column(name))
        typed = self._sample.typed.get_column(name).alias("")
        known = self._sample.source.formats[name]
        gap = gap_text(written, typed, self._sample.unreadable_text(name))
        return style_of(written, typed, known), gap

    def _repairs(self, part: Input, cells: pl.DataFrame) -> Iterator[Patch]:
        for (name,), own in cells.group_by("column"):
            stored, repaired = part.original.get_column(name), pl.col("repaired")
            if stored.dtype not in TEXT_DTYPES:
                continue
            if isinstance(stored.dtype, pl.Enum):
                own = own.filter(repaired.is_in(stored.dtype.categories.implode()))
            if not self._encoding.startswith("utf"):
                # If the code page is another, such as cp850, a no-break space is a letter.
                known = repaired.is_in(self._sample.original.get_column(name).implode())
                own = own.filter(known | ~pl.col("value").str.contains("\N{NO-BREAK SPACE}"))
            numbers = part.source.row_numbers.gather(own["row"] - part.source.positions[0])
            for number, old, new in zip(numbers, own["value"], own["repaired"], strict=True):
                yield Patch(number, name, old, new, new, approved=False)
