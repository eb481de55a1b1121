"""Finds the table in a CSV or TSV file, as columns of text."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice

import polars as pl

from .decoding import Decoded
from .errors import MAX_LISTED, FileError, check_width, listed, quoted
from .footer import find_footer
from .header import Header, find_header
from .names import name_columns
from .options import ReadOptions
from .records import after_lines, ends_at, lines, read_grid, records
from .shapes import SAMPLE_ROWS, Rows
from .source import Dialect, RawTable

# On a tie the comma loses, because it also stands inside numbers.
_SEPARATORS = ("\t", ";", "|", ",")
_SEPARATOR_LINE = re.compile(r'"?sep=([ -~\t])"?[^\w\r\n]*(?=[\r\n])', re.IGNORECASE)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a]")


def read_delimited(
    blocks: Iterator[Decoded], options: ReadOptions, known_names: Collection[str], named_tsv: bool
) -> Iterator[RawTable]:
    top = next(blocks)
    text, notes = top.text, []
    if len(_CONTROL_CHARACTER.findall(text[:4096])) > max(2, len(text[:4096]) // 20):
        raise FileError("This is binary data, not a table. If it is text, pass --encoding.")
    separator = options.separator
    if declared := _SEPARATOR_LINE.match(text):
        # The line end stays, so that rows keep their numbers.
        text, separator = text[declared.end() :], separator or declared[1]
        notes.append(f"Skipped row 1, which only names the separator {declared[1]!r}.")
    skipped = options.skip_rows or 0
    head = islice(islice(lines(text), options.last_row), skipped, skipped + SAMPLE_ROWS)
    separator = separator or _find_separator("".join(head), "\t" if named_tsv else ",")
    reader, rows, line_numbers = records(text, separator), [], [0]
    for row in islice(reader, skipped + SAMPLE_ROWS):
        check_width(len(row))
        rows.append(row)
        line_numbers.append(reader.line_num)
    header = find_header(rows, options, known_names)
    text = after_lines(text, line_numbers[header.body_start])
    marks_labels = text.lstrip().startswith('"') or separator != ","
    header = _fitted_to_rows(header, rows[header.body_start : options.last_row], marks_labels)

    only = top.last
    blocks = chain(iter([replace(top, text=text)]), blocks)
    del top, text, head, reader, rows
    for body in _body(blocks, separator, header, options):
        columns = body.frame.get_columns()
        blank = {i for i, cells in enumerate(columns) if only and _is_unused(header, i, cells)}
        positions, more = name_columns(header.labels, header.width, blank.__contains__)
        frame = pl.DataFrame({name: columns[i] for name, i in positions.items()})
        yield replace(body, frame=frame, notes=notes + header.notes + body.notes + more)


def _is_unused(header: Header, position: int, cells: pl.Series) -> bool:
    return not ((header.labels and header.labels[position]) or cells.str.contains(r"\S").any())


def _find_separator(head: str, default: str) -> str:
    """The separator that gives the most rows one width."""
    if re.fullmatch(r"[^,;\t|\r\n]*[^\W\d][^,;\t|\r\n]*(?:[\r\n]+-?\d+(?:,\d+)?)+\s*", head[:9999]):
        # One name above numbers: any comma is part of a number.
        return ";" if "," in head else default

    def agreement(separator: str) -> float:
        sizes = [len(row) for row in records(head, separator) if "".join(row).strip()]
        widths = Counter(size for size in sizes if size > 1)
        share = max(widths.values(), default=0) / max(len(sizes), 1)
        return share if widths.total() * 2 >= len(sizes) else share / 2

    scores = {separator: agreement(separator) for separator in _SEPARATORS if separator in head}
    best = max(scores, key=scores.__getitem__, default=default)
    return best if scores.get(best, 0) > 0.25 else default


def _fitted_to_rows(header: Header, body: Rows, marks_labels: bool) -> Header:
    """Allows for spare separators after the header or after every row, and for R's row names.

    Those are a first column without a place in the header. Unless they are quoted, a comma inside
    an unquoted cell would explain the extra cell as well, and `marks_labels` is false.
    """
    widths = Counter(len(row) for row in body if "".join(row).strip())
    if header.labels is None or not widths:
        return header
    width, labels = widths.most_common(1)[0][0], list(header.labels)
    rows = [row for row in body if len(row) == width]
    if not any(labels[width:]) and not any("".join(row[len(labels) :]).strip() for row in rows):
        return replace(header, labels=(labels + [""] * width)[:width], width=width)
    if width == len(labels) + 1 and marks_labels and len({row[0] for row in rows}) == len(rows):
        note = "The header is one name short, so the first column is taken for row names."
        return Header(["", *labels], header.body_start, width, [*header.notes, note])
    return header


def _body(
    blocks: Iterator[Decoded], separator: str, header: Header, options: ReadOptions
) -> Iterator[RawTable]:
    """The rows of data. The last rows so far are held back, since they may prove to be notes."""
    before, rest, last_row = header.body_start, "", options.last_row
    held: list[RawTable] = []
    ragged: dict[int, list[str]] = {}
    first_empty: list[int] = []
    empty_rows = 0
    for block in blocks:
        grid = read_grid(rest + block.text, separator, header.width, before, last_row, block.last)
        dialect = Dialect(separator, byte_order_mark=not block.plain_utf8)
        part = replace(RawTable.of_records(grid.cells, before, block.notes), dialect=dialect)
        before, rest, ragged = before + grid.cells.height, grid.rest, ragged | grid.ragged
        if (empty := _is_empty(grid.cells)).any():
            first_empty += (
                part.row_numbers.filter(empty).head(MAX_LISTED - len(first_empty)).to_list()
            )
            empty_rows += int(empty.sum())
            part = part.take((~empty).arg_true().to_numpy())
        part = RawTable.joined([*held, part])
        tail = part.slice(max(part.frame.height - SAMPLE_ROWS, 0), SAMPLE_ROWS)
        ends = block.last or before == last_row
        footer, notes = tail.frame.height, list[str]()
        if ends:
            numbers = tail.row_numbers.to_list()
            cells = zip(numbers, tail.frame.fill_null("").rows(), strict=True)
            footer, notes = find_footer(
                [ragged.get(*row) for row in cells], numbers, ragged, options
            )
            end = numbers[-footer - 1] if numbers else 0
            # Those under the table are not worth a note.
            empty_rows -= before - end - footer
            if inside := [row for row in first_empty if row < end]:
                notes.insert(0, f"Skipped the empty {listed('row', inside, empty_rows)}.")
        part, held = part.slice(0, part.frame.height - footer), [tail]
        if ragged and (part.row_numbers >= min(ragged)).any():
            raise _ragged_row(*min(ragged.items()), header.width, separator)
        yield replace(part, notes=part.notes + notes)
        if ends:
            return


def _is_empty(cells: pl.DataFrame) -> pl.Series:
    has_content = pl.all().str.contains(r"\S").fill_null(False)
    filled = cells[:, :1].select(has_content).to_series()
    return ~(filled if filled.all() else cells.select(pl.any_horizontal(has_content)).to_series())


def _ragged_row(number: int, cells: list[str], width: int, separator: str) -> FileError:
    if len(cells) > width:
        cause = f"A cell with {separator!r} in it needs quotes, and every column needs a name."
    else:
        cause = "A cell is lacking, a line break is not in quotes, or the file was cut short."
    return FileError(
        f"Row {number} has {len(cells)} cell(s) where the table has {width}: "
        f"{quoted(separator.join(cells))}. {cause} {ends_at(number - 1)} If it starts there, pass "
        f"--skip-rows {number - 1}."
    )
