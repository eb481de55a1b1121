"""The Classifier's log loss over that of each table's best peer.

    python bench/class_quality.py DATA [--effort fast] [--many]

DATA holds tables/labelled/*.parquet, whose last column is a label of 0 or 1. The peers are five
early-stopped LightGBM boosters and a default CatBoost, whose losses on the same splits are in
results/class_peers.csv. With --many, a category of each of some tables in tables/values is
predicted from the rest instead, beside LightGBM. The peers' packages must then be installed.
"""

import argparse
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss
from tables import MAX_TEST_ROWS, MAX_TRAIN_ROWS

import askance

# Added to both losses, so that a table that every method solves does not decide the mean.
FLOOR = 0.01
MIN_CLASS_ROWS = 20
MANY_CLASSES = {
    "avocado_prices": "region",
    "california": "ocean_proximity",
    "employee_salaries": "department",
    "wine_quality": "quality",
}


def split(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = table.sample(frac=1, random_state=0).reset_index(drop=True)
    tested = min(MAX_TEST_ROWS, len(table) // 4)
    return table[tested:][:MAX_TRAIN_ROWS], table[:tested]


def measure(table: pd.DataFrame, target: str, effort: str) -> dict[str, float]:
    train, test = split(table)
    start = time.process_time()
    model = askance.Classifier(effort, n_jobs=1).fit(train.drop(columns=target), train[target])
    seconds = time.process_time() - start
    rows, truth = test.drop(columns=target), test[target].to_numpy()
    sets = model.predict_set(rows, 0.9)
    return {
        "classes": len(model.classes_),
        "loss": log_loss(truth, model.predict_proba(rows), labels=model.classes_),
        "coverage": sets[truth[:, None] == model.classes_].mean(),
        "set_size": sets.sum(axis=1).mean(),
        "seconds": seconds,
    }


def lightgbm_loss(table: pd.DataFrame, target: str) -> dict[str, float]:
    import lightgbm
    from table_peers import LIGHTGBM

    coded = table.assign(**{target: pd.factorize(table[target])[0]})
    for name, column in coded.items():
        if column.dtype.kind in "OM":
            coded[name] = column.astype("category" if column.dtype.kind == "O" else "int64")
    train, test = split(coded)
    classes, chances, start = coded[target].nunique(), [], time.process_time()
    for fold in range(5):
        held = np.arange(len(train)) % 5 == fold
        fit, stop = (
            lightgbm.Dataset(part.drop(columns=target), part[target])
            for part in (train[~held], train[held])
        )
        stopping = lightgbm.early_stopping(40, verbose=False)
        settings = LIGHTGBM | {"objective": "multiclass", "num_class": classes}
        booster = lightgbm.train(settings, fit, 1500, [stop], callbacks=[stopping])
        chances.append(booster.predict(test.drop(columns=target)))
    loss = log_loss(test[target], np.mean(chances, axis=0), labels=range(classes))
    return {"peer": loss, "peer_seconds": time.process_time() - start}


def two_classes(data: Path, effort: str) -> Iterator[dict[str, object]]:
    peers = pd.read_csv(Path(__file__).parent / "results/class_peers.csv")
    for name, best in peers.groupby("table").log_loss.min().items():
        table = pd.read_parquet(data / f"tables/labelled/{name}.parquet")
        yield {"table": name, **measure(table, "label", effort), "peer": best}


def many_classes(data: Path, effort: str) -> Iterator[dict[str, object]]:
    for name, target in MANY_CLASSES.items():
        table = pd.read_parquet(data / f"tables/values/{name}.parquet")
        table = table[table.groupby(target)[target].transform("size") >= MIN_CLASS_ROWS]
        # These spell out the department.
        table = table.drop(columns=["department_name", "division"], errors="ignore")
        yield {"table": name, **measure(table, target, effort), **lightgbm_loss(table, target)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--effort", default="default")
    parser.add_argument("--many", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore", askance.AskanceWarning)
    suite = many_classes if options.many else two_classes
    results = pd.DataFrame(suite(options.data, options.effort)).set_index("table")
    results["ratio"] = (results.loss + FLOOR) / (results.peer + FLOOR)
    print(results.round(4).to_string())
    print(f"ratio {np.exp(np.log(results.ratio).mean()):.3f}, worst {results.ratio.max():.3f}")
