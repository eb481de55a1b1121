"""Text that a spreadsheet would run when it opens a CSV, and the quote that keeps it text."""

import polars as pl

_EQUALS, _SIGN = r"[=\x{FF1D}]", r"[-+@\x{FF0B}\x{FF0D}\x{FF20}]"
_NAME = r"[\pL_][\w.]*"
# After a sign, only a function or a link to a sheet or a program calls anything. A phone number,
# -10 °C or @name does not.
_CALL = rf"(?:.*[-+*/^&=<>(,;:@])?\s*{_NAME}\s+\(|.*{_NAME}\(|.*(?:![\w$']|\|.*!|\[.*\].*!)"
_FORMULA = rf"(?s)^\s*(?:{_EQUALS}+\s*[^=\s]|{_SIGN}(?:{_CALL}))"


def is_formula(text: pl.Expr) -> pl.Expr:
    return text.str.contains(_FORMULA)


def guarded(text: pl.Expr) -> pl.Expr:
    return pl.when(is_formula(text)).then("'" + text).otherwise(text)


def unguarded(text: pl.Expr) -> pl.Expr:
    bare = text.str.strip_prefix("'")
    return pl.when(is_formula(bare)).then(bare).otherwise(text)
