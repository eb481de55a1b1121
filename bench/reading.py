"""The time to read and type CSV files of several shapes, over that of `pandas.read_csv`.

python bench/reading.py [FILE...]

A command reads a large file twice: once to settle its types, and once to score it. pandas leaves
the dates and the prices of the "written" table as text.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from timing import best_seconds

import askance
from askance._commands.streaming import Outline
from askance._inputs import open_table

ROWS = 400_000


def tables() -> dict[str, pl.DataFrame]:
    random = np.random.default_rng(0)
    amounts = np.where(random.random(ROWS) < 0.1, np.nan, random.normal(size=ROWS).round(3))
    mixed = {
        "id": [f"k{row}" for row in range(ROWS)],
        "at": np.datetime64("2024-01-01", "ms") + 1000 * random.integers(0, 10**7, ROWS),
        "day": np.datetime64("2024-01-01") + random.integers(0, 300, ROWS),
        "shop": random.choice(["north", "south", "east"], ROWS),
        "paid": random.random(ROWS) < 0.5,
        "amount": pl.Series(amounts, nan_to_null=True),
        "price": [f"${price:,.2f}" for price in random.uniform(0, 1e4, ROWS)],
    }
    numbers = {f"x{i}": random.lognormal(3, 1, ROWS).round(2) for i in range(4)}
    return {
        "decimals": pl.DataFrame(random.normal(size=(ROWS, 10)).round(4)),
        "integers": pl.DataFrame(random.integers(0, 1000, size=(ROWS, 10))),
        "mixed": pl.DataFrame(mixed | numbers).drop("id", "at", "price"),
        "written": pl.DataFrame(mixed),
        "wide": pl.DataFrame(random.normal(size=(200, 5000)).round(4)),
    }


def read_as_a_command(path: Path) -> None:
    reader = open_table(path)
    reader.survey(Outline)
    for _ in reader.parts():
        pass


def report(path: Path) -> None:
    rows, columns = askance.read_table(path).shape
    pandas, *ours = (
        best_seconds(read, path, repeats=5)
        for read in (pd.read_csv, askance.read_table, read_as_a_command)
    )
    ratios = " | ".join(f"{seconds / pandas:.2f}" for seconds in ours)
    print(f"| {path.stem} | {rows:,} x {columns:,} | {pandas:.3f} s | {ratios} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| Table | Shape | pandas | `read_table` | A command |\n|---|---|---|---|---|")
    for given in sys.argv[1:]:
        report(Path(given))
    with tempfile.TemporaryDirectory() as folder:
        for name, table in ({} if sys.argv[1:] else tables()).items():
            table.write_csv(path := Path(folder, f"{name}.csv"))
            report(path)
