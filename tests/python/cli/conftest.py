from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest

from askance._inputs import Reader
from askance.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def two_parts_are_streamed(monkeypatch):
    monkeypatch.setattr(Reader, "PARTS_HELD", 1)


@pytest.fixture
def askance(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder. Words are split at spaces; paths are kept whole."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")

    def run(*parts):
        words = [w for part in parts for w in (part.split() if type(part) is str else [str(part)])]
        try:
            status = main(words)
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[3] / "examples"


@pytest.fixture(scope="session")
def make_orders():
    """Clean rows of every kind of column, in which `price` follows from the rest."""

    def make(rows=300, seed=0):
        random = np.random.default_rng(seed)
        size, shop = random.uniform(10, 20, rows), random.choice(["north", "south"], rows)
        return pl.DataFrame(
            {
                "id": [f"{row:05}" for row in range(rows)],
                "day": np.datetime64("2024-01-01") + random.integers(0, 10, rows),
                "shop": shop,
                "paid": random.random(rows) < 0.5,
                "size": size.round(2),
                "price": (8 * size + 30 * (shop == "north") + random.normal(0, 2, rows)).round(2),
            }
        )

    return make


@pytest.fixture(scope="session")
def saved(tmp_path_factory, make_orders):
    """A folder with train.csv, new.csv, detector.askance and regressor.askance."""
    folder = tmp_path_factory.mktemp("saved")
    make_orders(300).write_csv(folder / "train.csv")
    make_orders(200, seed=1).write_csv(folder / "new.csv")
    for name, flags in {"detector": [], "regressor": ["--target=price", "--effort=fast"]}.items():
        assert main(["fit", f"{folder}/train.csv", "-o", f"{folder}/{name}.askance", *flags]) == 0
    return folder
