"""The time of `askance.check` beside `askance.detect`, and how it grows with a table.

python bench/check_speed.py [--threads N] [--alone]
"""

import argparse
import warnings
from functools import partial

import numpy as np
import polars as pl
from timing import best_seconds

import askance

# rows, columns, and levels of the largest categories
SHAPES = [(100_000, 20, 1000), (400_000, 20, 1000), (100_000, 80, 1000), (100_000, 20, 30_000)]


def table_of(rows: int, columns: int, levels: int) -> pl.DataFrame:
    """Each ten columns have an identifier, names with typos, a dependency and a product."""
    rng = np.random.default_rng(0)
    cells: dict[str, object] = {}
    for block in range(columns // 10):
        letters = rng.integers(97, 123, (levels, 9), dtype=np.uint8)
        level = (levels * rng.random(rows) ** 2).astype(int)
        written = letters[level]
        typos = np.flatnonzero(rng.random(rows) < 0.01)
        written[typos, rng.integers(9, size=len(typos))] = ord("x")
        size, quantity = rng.normal(size=rows), rng.integers(1, 20, rows)
        price = rng.lognormal(3, 1, rows).round(2)
        made = {
            "id": [f"A{block}-{n:07}" for n in rng.permutation(rows)],
            "name": written.view("S9").ravel().astype(str),
            "region": np.char.add("region ", (level % 12).astype(str)),
            "kind": rng.choice(["new", "used", "refurbished"], rows),
            "quantity": quantity,
            "price": price,
            "total": (quantity * price).round(2),
            "length": (50 + 10 * size).round(1),
            "mass": np.exp(size + rng.normal(0, 0.1, rows)),
            "noise": rng.normal(size=rows),
        }
        cells |= {f"{name}{block}": column for name, column in made.items()}
    return pl.DataFrame(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--alone", action="store_true", help="do not time detect")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for shape in SHAPES:
        table = table_of(*shape)
        line = "{:,} x {}, {:,} levels:".format(*shape)
        for call in [askance.check] if arguments.alone else [askance.check, askance.detect]:
            seconds = best_seconds(partial(call, table, n_jobs=arguments.threads))
            line += f" {call.__name__} {seconds:.2f} s"
        print(line, flush=True)


if __name__ == "__main__":
    main()
