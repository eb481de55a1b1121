"""RMSE and processor time of the Regressor on large tables, beside an early-stopped LightGBM.

python regression_large.py FOLDER [--effort ...]

FOLDER holds Parquet tables whose last column is the target. A quarter of each one's rows test.
"""

import argparse
import time
import warnings
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from table_peers import LIGHTGBM

import askance

MIN_ROWS = 30_000


def lightgbm_means(x: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """For the rows after those that have a target. A tenth of the others stop training."""
    x = x.astype({name: "category" for name in x if x[name].dtype.kind == "O"})
    x = x.astype({name: "int64" for name in x if x[name].dtype.kind == "M"})
    stops = np.arange(len(y)) % 10 == 0
    fit, stop = (lightgbm.Dataset(x[: len(y)][rows], y[rows]) for rows in (~stops, stops))
    patience = lightgbm.early_stopping(40, verbose=False)
    booster = lightgbm.train(LIGHTGBM, fit, 5000, [stop], callbacks=[patience])
    return np.asarray(booster.predict(x[len(y) :]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--effort", choices=["fast", "default", "thorough"], default="default")
    options = parser.parse_args()
    warnings.simplefilter("ignore", askance.AskanceWarning)
    print("table,rows,rmse_over_lightgbm,seconds,lightgbm_seconds")
    for path in sorted(options.folder.glob("*.parquet")):
        table = pd.read_parquet(path).sample(frac=1, random_state=0)
        if len(table) <= MIN_ROWS:
            continue
        x, known = table.iloc[:, :-1], len(table) * 3 // 4
        y, truth = np.split(table.iloc[:, -1].to_numpy(float), [known])
        start = time.process_time()
        ours = askance.Regressor(options.effort, n_jobs=1).fit(x[:known], y).predict(x[known:])
        middle = time.process_time()
        theirs = lightgbm_means(x, y)
        ratio = np.linalg.norm(ours - truth) / np.linalg.norm(theirs - truth)
        seconds = f"{middle - start:.1f},{time.process_time() - middle:.1f}"
        print(path.stem, len(table), f"{ratio:.3f}", seconds, sep=",", flush=True)


if __name__ == "__main__":
    main()
