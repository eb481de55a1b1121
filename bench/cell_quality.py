"""How well `askance.check` finds wrong cells, and how far its confidence can be trusted.

    python bench/cell_quality.py DATA            # known wrong cells, in DATA/tables/cells
    python bench/cell_quality.py DATA --planted  # errors planted in DATA/tables/values

A table of the first kind is a folder with dirty.csv.gz and clean.csv.gz, and a cell is wrong where
they differ. `--half 0` keeps the tables that the defaults were chosen on, and `--half 1` the rest.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from planted_errors import plant

from askance._check import TableCheck
from askance._commands.training import FitSettings

BANDS = [0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1]


class Case(NamedTuple):
    name: str
    dirty: pd.DataFrame
    clean: pd.DataFrame
    kinds: pd.DataFrame | None = None
    """What was planted in each cell."""


def known_cases(data: Path, half: int | None) -> Iterator[Case]:
    folders = sorted((data / "tables/cells").iterdir())
    government = [folder for folder in folders if folder.name.startswith("gov_")]
    for folder in folders:
        if half is None or folder not in government[1 - half :: 2]:
            paths = (folder / f"{kind}.csv.gz" for kind in ("dirty", "clean"))
            dirty, clean = (pd.read_csv(p, dtype=str, keep_default_na=False) for p in paths)
            yield Case(folder.name, dirty, clean)


def planted_cases(data: Path, half: int | None) -> Iterator[Case]:
    paths = sorted((data / "tables/values").iterdir())
    for seed, path in enumerate(paths):
        if half in (None, seed % 2):
            table = pd.read_parquet(path).head(10_000)
            yield Case(path.stem, *plant(table, np.random.default_rng(seed)))


def findings(table: pd.DataFrame) -> pd.DataFrame:
    """A repeated row counts as its last cell."""
    parts = TableCheck(table, None, FitSettings(), {}).parts()
    cells = pd.concat(part.cells.to_pandas() for part in parts)
    return cells.assign(position=table.columns.get_indexer(pd.Index(cells["column"].to_list())))


def same(expected: pd.Series, true: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(expected, errors="coerce"), pd.to_numeric(true, errors="coerce")
    return (expected == true) | np.isclose(*numbers, rtol=1e-6, atol=0)


def judged(case: Case) -> tuple[dict[str, object], pd.DataFrame, pd.DataFrame]:
    wrong = case.dirty.to_numpy() != case.clean.to_numpy()
    cells, before = findings(case.dirty), findings(case.clean)
    places = cells["row"].to_numpy(), cells["position"].to_numpy()
    cells = cells.assign(hit=wrong[places], true=case.clean.to_numpy()[places], table=case.name)
    cells["exact"] = cells["hit"] & same(cells["expected"], cells["true"])
    found = np.zeros(wrong.shape, bool)
    found[places] = True
    recall = pd.DataFrame()
    if case.kinds is not None:
        recall = pd.DataFrame({"planted": case.kinds.to_numpy()[wrong], "found": found[wrong]})
        # A real table has wrong cells of its own, whose truth is unknown.
        own = np.zeros(wrong.shape, bool)
        own[before["row"].to_numpy(), before["position"].to_numpy()] = True
        cells["own"] = own[places] & ~cells["hit"]
    hits = int((found & wrong).sum())
    figures = {
        "table": case.name,
        "f1": 2 * hits / max(found.sum() + wrong.sum(), 1),
        "precision": hits / max(found.sum(), 1),
        "flagged_when_clean": len(before) / wrong.size,
    }
    return figures, cells, recall


def print_reliability(cells: pd.DataFrame) -> None:
    bands = cells.groupby(pd.cut(cells["confidence"], BANDS), observed=True)
    columns = {"cells": ("hit", "size"), "said": ("confidence", "mean"), "wrong": ("hit", "mean")}
    print(bands.agg(**columns).round(3), cells.groupby("kind").agg(**columns).round(3), sep="\n")
    hits, fixes = cells[cells["hit"]], cells[cells["fix_confidence"] >= 0.9]
    offered = hits["expected"].notna()
    print(
        f"{offered.mean():.3f} of the wrong cells that were found have an expected value, "
        f"and {hits['exact'][offered].mean():.3f} of those are the true one.\n"
        f"{len(fixes):,} have a fix_confidence of 0.9, and {fixes['exact'].mean():.3f} are right."
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--planted", action="store_true")
    parser.add_argument("--half", type=int, choices=(0, 1))
    parser.add_argument("-v", "--verbose", action="store_true", help="print each table")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    cases = (planted_cases if arguments.planted else known_cases)(arguments.data, arguments.half)
    figures, found, recalls = zip(*map(judged, cases), strict=True)
    tables, cells = pd.DataFrame(figures).set_index("table"), pd.concat(found, ignore_index=True)
    pooled = tables.index.str.startswith("gov_") | arguments.planted
    shown = tables if arguments.verbose else tables[~pooled]
    means = tables[pooled].mean().to_frame("mean of the rest" if len(shown) else "mean").T
    print(pd.concat([shown, means]).round(4).to_string())
    if arguments.planted:
        print(pd.concat(recalls).groupby("planted")["found"].agg(["size", "mean"]).round(3))
        print(f"Without the {cells['own'].sum():,} cells that were flagged before planting too:")
        cells = cells[~cells["own"]]
    print_reliability(cells)


if __name__ == "__main__":
    main()
