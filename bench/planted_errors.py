"""Plants the errors that people and programs make in a table, for `cell_quality.py`."""

import string
from collections.abc import Callable

import numpy as np
import pandas as pd

SHARE = 0.01
Slip = Callable[[str, "pd.Series[str]", np.random.Generator], str]


def typo(text: str, _: "pd.Series[str]", rng: np.random.Generator) -> str:
    at, key = int(rng.integers(len(text))), rng.choice(list(string.ascii_lowercase))
    head, rest = text[:at], text[at:]
    edits = [rest[1:], key + rest, key + rest[1:], rest[1:2] + rest[0] + rest[2:]]
    return head + str(edits[rng.integers(4)])


def variant(text: str, _: "pd.Series[str]", rng: np.random.Generator) -> str:
    return [text.upper(), text.lower(), text + " ", text.replace(" ", "  ")][rng.integers(4)]


def another_row(_: str, column: "pd.Series[str]", rng: np.random.Generator) -> str:
    return str(column.iloc[int(rng.integers(len(column)))])


def scaled(*factors: float) -> Slip:
    return lambda text, _, rng: f"{float(text) * rng.choice(factors) + 0:.10g}"


def constant(*texts: str) -> Slip:
    return lambda _, __, rng: str(rng.choice(texts))


ANY: dict[str, Slip] = {"another row's value": another_row, "gap": constant("")}
TEXT = ANY | {"typo": typo, "case or spacing": variant}
NUMBER = ANY | {
    "decimal point": scaled(10, 100, 1000, 0.1, 0.01),
    "sign": scaled(-1),
    "sentinel": constant("-999", "-9999", "999999999"),
    "word": constant("TBC", "unknown", "see note"),
}


def plant(
    table: pd.DataFrame, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The table as text with errors in `SHARE` of its cells, without them, and each one's kind."""
    clean = table.astype(str).where(table.notna(), "").reset_index(drop=True)
    dirty, kinds = clean.copy(), clean.copy()
    for name in clean:
        numeric = table[name].dtype.kind in "fiu"
        slips = NUMBER if numeric else TEXT
        for row in np.flatnonzero((rng.random(len(clean)) < SHARE) & (clean[name] != "")):
            kind = list(slips)[rng.integers(len(slips))]
            old = clean[name].iloc[row]
            new = slips[kind](old, clean[name], rng)
            if not (numeric and pd.to_numeric(new, errors="coerce") == float(old)):
                dirty.loc[row, name], kinds.loc[row, name] = new, kind
    return dirty, clean, kinds
