"""Works out from the top of a CSV or TSV which separator and which quoting it may have."""

import re
from collections import Counter
from itertools import islice

from .options import ReadOptions
from .records import lines, top_records
from .shapes import sampled
from .syntax import Syntax

# On a tie the comma loses, because it also stands inside numbers.
_SEPARATORS = ("\t", ";", "|", ",")


def _most_separators(line: bytes) -> int:
    return max(line.count(separator.encode()) for separator in _SEPARATORS)


def find_separator(text: bytes, options: ReadOptions, default: str) -> str:
    """The separator that gives the most rows one width."""
    top = islice(lines(text), options.skip_rows or 0, options.last_row)
    data = b"".join(sampled(top, _most_separators))
    head = data.decode()
    if re.fullmatch(r"[^,;\t|\r\n]*[^\W\d][^,;\t|\r\n]*(?:[\r\n]+-?\d+(?:,\d+)?)+\s*", head[:9999]):
        # One name above numbers: any comma is part of a number.
        return ";" if "," in head else default

    def agreement(separator: str) -> float:
        rows = top_records(data, Syntax(separator))
        sizes = [len(row) for row in rows if "".join(row).strip()]
        widths = Counter(size for size in sizes if size > 1)
        share = max(widths.values(), default=0) / max(len(sizes), 1)
        return share if widths.total() * 2 >= len(sizes) else share / 2

    if (present := [separator for separator in _SEPARATORS if separator in head]) == [default]:
        return default
    scores = {separator: agreement(separator) for separator in present}
    best = max(scores, key=scores.__getitem__, default=default)
    return best if scores.get(best, 0) > 0.25 else default


def quotings(text: bytes, separator: str, options: ReadOptions) -> list[tuple[str, list[str]]]:
    """Those to try on the top of the file in turn, each with its notes."""
    found: list[tuple[str, list[str]]] = [(options.quoting or "double", [])]
    if options.quoting or b'"' not in text:
        return found
    if b'\\"' in text:
        found.append(("backslash", ['Read \\" as a quote inside a cell; see --quoting.']))
    # Most programs quote nothing in a TSV. One that quotes every row was rather cut short.
    if separator == "\t" and text.count(b'\t"') + text.count(b'\n"') <= text.count(b"\n") / 2:
        found.append(("none", ["Read quotes as part of the text; see --quoting."]))
    return found
