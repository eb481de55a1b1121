"""What a practised user would build for the tables of tables.py.

python table_peers.py values|classes|detectors OUT.csv
"""

import sys
import time

import lightgbm
import numpy as np
import pandas as pd
import tables
from catboost import CatBoostClassifier, CatBoostRegressor
from quantile_forest import RandomForestQuantileRegressor
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import TargetEncoder

CATBOOST = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
LIGHTGBM = {
    "learning_rate": 0.04,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.6,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "cat_smooth": 20,
    "verbose": -1,
    "num_threads": 1,
}


def plain(*frames):
    """The frames stacked, with dates spread into numbers, and the names of the text columns."""
    table, words = pd.concat(frames, ignore_index=True), []
    for name in list(table):
        column = table[name]
        if column.dtype.kind == "M":
            for part in ("hour", "dayofweek", "dayofyear"):
                table[f"{name} {part}"] = getattr(column.dt, part)
            table[name] = (column - column.min()).dt.total_seconds()
        elif column.dtype.kind == "O":
            table[name] = column.astype(object).fillna("missing").astype(str)
            words.append(name)
    return table, words


def numeric(table, words, y):
    """(target-encoded numbers, the same beside category codes, the codes' positions)."""
    encoded = table.copy()
    if words:
        encoder = TargetEncoder(target_type="continuous", random_state=0)
        known = encoder.fit_transform(table[words][: len(y)], pd.Series(y).rank())
        encoded[words] = np.vstack([known, encoder.transform(table[words][len(y) :])])
    encoded = encoded.to_numpy(float)
    both = np.column_stack([encoded, *(pd.factorize(table[name])[0] for name in words)])
    return np.nan_to_num(encoded, nan=-1e9), both, list(range(encoded.shape[1], both.shape[1]))


def lightgbm_folds(rows, codes, y, objective):
    """Of five early-stopped boosters: out-of-fold predictions, and the later rows' mean one."""
    fold, held, new = np.arange(len(y)) % 5, np.zeros(len(y)), 0
    for k in range(5):
        fit, stop = (
            lightgbm.Dataset(rows[: len(y)][m], y[m], categorical_feature=codes)
            for m in (fold != k, fold == k)
        )
        booster = lightgbm.train(
            {**LIGHTGBM, "objective": objective},
            fit,
            1500,
            [stop],
            callbacks=[lightgbm.early_stopping(40, verbose=False)],
        )
        held[fold == k] = booster.predict(rows[: len(y)][fold == k])
        new += booster.predict(rows[len(y) :]) / 5
    return held, new


def catboost_folds(table, words, y):
    fold, held, new = np.arange(len(y)) % 3, np.zeros(len(y)), 0
    for k in range(3):
        model = CatBoostRegressor(cat_features=words, **CATBOOST).fit(
            table[: len(y)][fold != k], y[fold != k]
        )
        held[fold == k] = model.predict(table[: len(y)][fold == k])
        new += model.predict(table[len(y) :]) / 3
    return held, new


def with_residual_forest(folds, encoded, y):
    """A boosted mean, plus a quantile forest of its out-of-fold errors.

    Skewed targets are logged.
    """
    logged = y.min() > 0 and pd.Series(y).skew() > 1
    z = np.log(y) if logged else y
    held, new = folds(z)
    forest = RandomForestQuantileRegressor(
        60, min_samples_leaf=40, max_samples_leaf=None, max_features=0.3, random_state=0
    )
    forest.fit(np.c_[encoded[: len(y)], held, held, held], z - held)
    quantiles = new[:, None] + forest.predict(
        np.c_[encoded[len(y) :], new, new, new], quantiles=list(tables.LEVELS)
    )
    return np.exp(quantiles) if logged else quantiles


def value_methods(train, test):
    y = train.iloc[:, -1].to_numpy()
    table, words = plain(train.iloc[:, :-1], test.iloc[:, :-1])
    encoded, both, codes = numeric(table, words, y)
    forest = RandomForestQuantileRegressor(
        100, min_samples_leaf=5, max_features=0.33, random_state=0
    )
    return {
        "lightgbm": lambda: with_residual_forest(
            lambda z: lightgbm_folds(both, codes, z, "l2"), encoded, y
        ),
        "catboost": lambda: with_residual_forest(
            lambda z: catboost_folds(table, words, z), encoded, y
        ),
        "quantile_forest": lambda: forest.fit(encoded[: len(y)], y).predict(
            encoded[len(y) :], quantiles=list(tables.LEVELS)
        ),
    }


def values():
    for name, how in tables.value_splits():
        train, test = tables.split(name, how)
        truth = test.iloc[:, -1].to_numpy()
        for method, run in value_methods(train, test).items():
            start = time.process_time()
            crps = tables.crps(run(), truth)
            yield {
                "table": name,
                "split": how,
                "method": method,
                "crps": crps,
                "seconds": round(time.process_time() - start, 1),
            }


def classes():
    for name in tables.names("tables/labelled"):
        train, test = tables.split(name, "random", "tables/labelled")
        y = train["label"].to_numpy()
        table, words = plain(train.iloc[:, :-1], test.iloc[:, :-1])
        catboost = CatBoostClassifier(cat_features=words, **CATBOOST).fit(table[: len(y)], y)
        chances = {
            "lightgbm": lightgbm_folds(*numeric(table, words, y)[1:], y, "binary")[1],
            "catboost": catboost.predict_proba(table[len(y) :])[:, 1],
        }
        for method, chance in chances.items():
            yield {
                "table": name,
                "method": method,
                "log_loss": log_loss(test["label"], chance, labels=[0, 1]),
            }


def standardised(train, test):
    """Z-scores, with gaps at zero and flagged, beside each category's 20 commonest levels."""
    table, words = plain(train, test)
    numbers = table.drop(columns=words).astype(float)
    parts = [
        ((numbers - numbers[: len(train)].mean()) / numbers[: len(train)].std().replace(0, 1))
        .fillna(0)
        .clip(-1e6, 1e6)
    ]
    parts.append(numbers.isna().loc[:, numbers.isna().any()])
    parts += [
        table[name].to_numpy()[:, None]
        == table[name][: len(train)].value_counts().index[:20].to_numpy()
        for name in words
    ]
    return np.split(np.hstack(parts).astype("f4"), [len(train)])


def detectors():
    for suite in ("odd", "labelled", "planted", "classic"):
        cases = [("normal", *case) for case in tables.after_normal_rows(suite)]
        cases += [
            ("unlabelled", name, rows, rows, truth)
            for name, rows, truth in tables.unlabelled(suite)
        ]
        for task, name, train, test, truth in cases:
            train, test = standardised(train, test)
            first = int(task == "unlabelled")
            distances = (
                NearestNeighbors(algorithm="brute")
                .fit(train)
                .kneighbors(test, min(len(train), 50 + first))[0][:, first:]
            )
            scores = {
                "knn5": distances[:, :5].mean(axis=1),
                "knn50": distances.mean(axis=1),
                "iforest": -IsolationForest(random_state=0).fit(train).score_samples(test),
            }
            for method, score in scores.items():
                yield {
                    "task": task,
                    "suite": suite,
                    "table": name,
                    "method": method,
                    "roc": roc_auc_score(truth, score),
                    "ap": average_precision_score(truth, score),
                }


if __name__ == "__main__":
    jobs = {"values": values, "classes": classes, "detectors": detectors}
    pd.DataFrame(jobs[sys.argv[1]]()).to_csv(sys.argv[2], index=False, float_format="%.5g")
