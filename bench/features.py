"""Times every feature through C++, Python and the command line, beside its fastest peer.

python features.py PATH/TO/askance_features_bench [--shapes 1000x12 ...] [--features score ...]

Models are fitted on 5,000 rows (1,000 if wide), the predictors at effort="fast". A command
reads a Parquet file and writes another, and its time includes starting Python. Peers get their
rows imputed and one-hot coded, untimed; those that predict are timed on at most 20,000 rows.
"""

import argparse
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle as pickle
import numpy as np
import pandas as pd
import polars as pl
import regression_peers as peers
from scipy.stats import ks_2samp
from sklearn.ensemble import IsolationForest
from timing import best_seconds

import askance

# Tables of 12 columns have two categories, and gaps in 3% of their cells.
SHAPES = ["1x12", "1000x12", "100000x12", "1000x150"]
LEVELS = [0.05, 0.5, 0.95]
PEER_ROWS = 20_000
COMMANDS = {
    "fit detector": "fit table.parquet -o out.askance",
    "explain": "predict detector.askance table.parquet -o out.parquet",
    "drift": "drift table.parquet table.parquet",
    "fit regressor": "fit labelled.parquet --target y --effort fast -o out.askance",
    "quantiles": "predict regressor.askance table.parquet --quantiles 0.05 0.5 0.95 -o out.parquet",
    "likelihood": "evaluate regressor.askance labelled.parquet",
    "fit classifier": "fit classes.parquet --target y --effort fast -o out.askance",
    "chances": "predict classifier.askance table.parquet -o out.parquet",
    "check": "check table.parquet -o out.parquet",
    "load": "info regressor.askance",
    "read CSV": "predict detector.askance table.csv",
    "read Parquet": "predict detector.askance table.parquet",
    "report": "detect table.parquet --report out.html",
}
NEED_ROWS = ("fit detector", "drift", "fit regressor", "fit classifier", "check", "report")
AT_1000_ROWS = ("save", "load", "parts")


class Data:
    def __init__(self, rows: int, columns: int, seed: int) -> None:
        random = np.random.default_rng(seed)
        self.categories = 2 if columns == 12 else 0
        self.x = x = random.standard_normal((rows, columns))
        self.y = np.sin(2 * x[:, -1]) + x[:, -2] * x[:, -3] + 0.2 * random.standard_normal(rows)
        self.classes = pl.Series("y", np.where(self.y > 0, "high", "low"))
        if self.categories:
            x[:, :2] = random.integers(0, 10, (rows, 2))
            x[random.random(x.shape) < 0.03] = np.nan
        names = [f"x{c}" for c in range(columns)]
        self.frame = pl.DataFrame(x, names, orient="row").fill_nan(None)
        self.frame = self.frame.with_columns(
            pl.format("level{}", pl.col(name).cast(int)).alias(name)
            for name in names[: self.categories]
        )

    @cached_property
    def coded(self) -> Any:
        levels = self.x[:, : self.categories, None] == np.arange(10)
        return np.c_[levels.reshape(len(self.x), -1), np.nan_to_num(self.x[:, self.categories :])]

    def save(self, folder: Path) -> None:
        np.vstack([self.x.T, self.y]).tofile(folder / "table.raw")
        self.frame.write_parquet(folder / "table.parquet")
        self.frame.write_csv(folder / "table.csv", float_precision=6)
        self.frame.with_columns(y=self.y).write_parquet(folder / "labelled.parquet")
        self.frame.with_columns(y=self.classes).write_parquet(folder / "classes.parquet")


class Models:
    def __init__(self, columns: int) -> None:
        data = Data(5000 if columns < 100 else 1000, columns, 0)
        self.detector = askance.Detector().fit(data.frame)
        self.regressor = askance.Regressor("fast").fit(data.frame, pl.Series("y", data.y))
        self.classifier = askance.Classifier("fast").fit(data.frame, data.classes)
        self.isolation = IsolationForest().fit(data.coded)
        self.forest = peers.fit_quantile_forest(data.coded, data.y, 0, -1)
        self.network = peers.fit_mdn(data.coded, data.y, 0)


def python_calls(folder: Path, data: Data, models: Models) -> dict[str, Callable[[], object]]:
    X, detector, regressor = data.frame, models.detector, models.regressor
    return {
        "fit detector": lambda: askance.Detector().fit(X),
        "score": lambda: detector.anomaly_score(X),
        "p-values": lambda: detector.p_value(X),
        "explain": lambda: detector.explain(X),
        "drift": lambda: askance.drift(X, X),
        "fit regressor": lambda: askance.Regressor("fast").fit(X, data.y),
        "quantiles": lambda: regressor.predict_distribution(X).quantile(LEVELS),
        "samples": lambda: regressor.predict_distribution(X).sample(20),
        "likelihood": lambda: regressor.predict_distribution(X).logpdf(data.y),
        "parts": lambda: regressor.explain(X),
        "fit classifier": lambda: askance.Classifier("fast").fit(X, data.classes),
        "chances": lambda: models.classifier.predict_proba(X),
        "check": lambda: askance.check(X),
        "save": lambda: regressor.save(folder / "copy.askance"),
        "load": lambda: askance.load(folder / "regressor.askance"),
        "read CSV": lambda: askance.read_table(folder / "table.csv"),
        "read Parquet": lambda: askance.read_table(folder / "table.parquet"),
    }


def peer_of(feature: str, folder: Path, data: Data, models: Models) -> tuple[str, float] | None:
    x, some, random = data.coded, data.coded[:PEER_ROWS], np.random.default_rng(0)
    kept = folder / "forest.pickle"
    fit = ("quantile forest", lambda: peers.fit_quantile_forest(x, data.y, 0, -1))
    if len(x) > PEER_ROWS:
        fit = ("mixture network", lambda: peers.fit_mdn(x, data.y, 0))
    scaled = {
        "score": ("IsolationForest", lambda: models.isolation.score_samples(some)),
        "quantiles": (
            "forest, 200 draws",
            lambda: np.quantile(models.forest(some, random, 200), LEVELS, axis=1),
        ),
        "samples": ("mixture network", lambda: models.network(some, random, 20)),
    }
    whole = {
        "fit detector": ("IsolationForest", lambda: IsolationForest().fit(x)),
        "drift": ("Kolmogorov-Smirnov", lambda: ks_2samp(x, x[::-1], method="asymp")),
        "fit regressor": fit,
        "save": ("pickled forest", lambda: kept.write_bytes(pickle.dumps(models.forest))),
        "load": ("pickled forest", lambda: pickle.loads(kept.read_bytes())),
        "read CSV": ("pandas", lambda: pd.read_csv(folder / "table.csv")),
        "read Parquet": ("pandas", lambda: pd.read_parquet(folder / "table.parquet")),
    }
    if feature == "load":
        whole["save"][1]()
    if feature not in scaled | whole:
        return None
    name, call = (scaled | whole)[feature]
    return name, best_seconds(call) * (len(x) / len(some) if feature in scaled else 1)


def shown(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def measure(
    options: argparse.Namespace, folder: Path, rows: int, columns: int, models: Models
) -> None:
    data = Data(rows, columns, 1)
    data.save(folder)
    models.detector.save(folder / "detector.askance")
    models.regressor.save(folder / "regressor.askance")
    models.classifier.save(folder / "classifier.askance")
    calls = python_calls(folder, data, models)
    for feature in options.features or calls | COMMANDS:
        if (rows == 1 and feature in NEED_ROWS) or (rows != 1000 and feature in AT_1000_ROWS):
            continue
        arguments = map(str, (folder, rows, columns, data.categories, feature))
        printed = subprocess.check_output([options.program, *arguments], text=True)
        native = float(printed.split("\t")[1]) if printed else None
        python = best_seconds(calls[feature]) if feature in calls else None
        command = None
        if feature in COMMANDS:
            words = [sys.executable, "-m", "askance", *COMMANDS[feature].split()]
            command = best_seconds(
                subprocess.run, words, cwd=folder, check=True, capture_output=True
            )
        peer = peer_of(feature, folder, data, models)
        theirs = f"{peer[0]} | {shown(peer[1])}" if peer else " | "
        times = " | ".join(map(shown, (native, python, command)))
        print(f"| {feature} | {rows:,} x {columns:,} | {times} | {theirs} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--shapes", nargs="+", default=SHAPES)
    parser.add_argument("--features", nargs="+")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Feature | Table | C++ | Python | Command | Peer | Its time |\n" + "|---" * 7 + "|")
    models: dict[int, Models] = {}
    for shape in options.shapes:
        rows, columns = map(int, shape.split("x"))
        models[columns] = models.get(columns) or Models(columns)
        with tempfile.TemporaryDirectory() as folder:
            measure(options, Path(folder), rows, columns, models[columns])


if __name__ == "__main__":
    main()
