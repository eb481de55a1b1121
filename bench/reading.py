"""Processor seconds to read and type files of several shapes, twice each, as `detect` does.

python bench/reading.py
"""

import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import polars as pl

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
    return {
        "decimals": pl.DataFrame(random.normal(size=(ROWS, 10)).round(4)),
        "integers": pl.DataFrame(random.integers(0, 1000, size=(ROWS, 10))),
        "mixed": pl.DataFrame(mixed),
        "wide": pl.DataFrame(random.normal(size=(200, 3000)).round(4)),
    }


def seconds_to_read(path: Path) -> float:
    start = time.process_time()
    reader = open_table(path)
    reader.survey(Outline)
    for _ in reader.parts():
        pass
    return time.process_time() - start


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables().items():
            table.write_csv(path := Path(folder, "table.csv"), null_value="NA")
            fastest = min(seconds_to_read(path) for _ in range(3))
            print(f"{name:10}{table.height:>9,} x {table.width:<6,}{fastest:.2f} s")
