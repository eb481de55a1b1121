"""Splits and scores for tables as people have them: with categories, dates, gaps and repeats."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd
import protocol
from numpy.typing import NDArray

Array = NDArray[np.float64]
Frame = pd.DataFrame

MAX_TRAIN_ROWS = 8000
MAX_TEST_ROWS = 2000
MAX_UNLABELLED_ROWS = 5000
LEVELS = (np.arange(20) + 0.5) / 20


def names(folder: str) -> list[str]:
    """The tables of 'odd', 'tables/values', 'tables/labelled' or 'tables/cells'."""
    return sorted(path.stem for path in (protocol.DATA / folder).iterdir())


def roles(role: str) -> dict[str, str]:
    """For the tables that have one, the name of the 'time' or the 'entity' column."""
    return json.loads((protocol.DATA / "tables/roles.json").read_text())[role]


def shuffled(folder: str, name: str) -> Frame:
    table = pd.read_parquet(protocol.DATA / folder / f"{name}.parquet")
    return table.sample(frac=1, random_state=0).reset_index(drop=True)


def split(name: str, how: str, folder: str = "tables/values") -> tuple[Frame, Frame]:
    """(train, test), with the target last. A quarter tests: 'random' rows,
    the 'later' ones, or those of 'new' entities."""
    table = shuffled(folder, name)
    if how == "random":
        tested = np.arange(len(table)) < min(MAX_TEST_ROWS, len(table) // 4)
    elif how == "later":
        time = table[roles("time")[name]]
        tested = (time > time.quantile(0.75)).to_numpy()
    else:
        codes = pd.factorize(table[roles("entity")[name]])[0]
        tested = np.random.default_rng(0).permutation(codes.max() + 1)[codes] % 4 == 0
    return table[~tested][:MAX_TRAIN_ROWS], table[tested][:MAX_TEST_ROWS]


def value_splits() -> Iterator[tuple[str, str]]:
    yield from ((name, "random") for name in names("tables/values"))
    yield from ((name, "later") for name in roles("time"))
    yield from ((name, "new") for name in roles("entity"))


def crps(quantiles: Array, y: Array) -> float:
    """The CRPS from the quantiles at LEVELS."""
    error = y[:, None] - quantiles
    return float(2 * np.mean(np.maximum(LEVELS * error, (LEVELS - 1) * error)))


def planted(table: Frame, rate: float) -> tuple[Frame, Array]:
    """The table with one wrong cell in some rows:
    a slipped decimal point, a typo, or another row's value."""
    rng = np.random.default_rng(0)
    table = table.reset_index(drop=True)
    numbers = [c for c in table if table[c].dtype.kind in "iuf" and table[c].nunique() > 10]
    words = [
        c for c in table if table[c].dtype.kind == "O" and 1 < table[c].nunique() < len(table) / 2
    ]
    table = table.astype(dict.fromkeys(numbers, float))
    is_wrong = np.zeros(len(table))
    for row in rng.permutation(len(table))[: int(rate * len(table))]:
        kind = rng.choice(["point", "point", "other", "other", "typo"][: 5 if words else 4])
        column = rng.choice({"point": numbers, "typo": words, "other": numbers + words}[kind])
        old = table.at[row, column]
        if pd.isna(old):
            continue
        if kind == "point":
            new = old * rng.choice([0.01, 0.1, 10, 100])
        else:
            new = (
                old[:-1] + "x" + old[-1:]
                if kind == "typo"
                else table.at[rng.integers(len(table)), column]
            )
        if not pd.isna(new) and new != old:
            table.at[row, column], is_wrong[row] = new, 1
    return table, is_wrong


def _frame(rows: Array) -> Frame:
    return pd.DataFrame(np.asarray(rows, float)).add_prefix("c")


def after_normal_rows(suite: str) -> Iterator[tuple[str, Frame, Frame, Array]]:
    """(name, normal rows, new rows, is_outlier) of 'odd', 'labelled', 'planted' or 'classic'."""
    if suite == "odd":
        for name in names("odd"):
            stored = np.load(protocol.DATA / "odd" / f"{name}.npz")
            yield name, _frame(stored["train"]), _frame(stored["test"]), stored["is_outlier"]
    elif suite == "labelled":
        for name in names("tables/labelled"):
            table = shuffled("tables/labelled", name)
            labels = table.pop("label").to_numpy()
            normal = np.flatnonzero(labels == 0)
            half = min(len(normal) // 2, MAX_TRAIN_ROWS)
            tested = np.r_[normal[half:][:MAX_TEST_ROWS], np.flatnonzero(labels)[:500]]
            yield name, table.iloc[normal[:half]], table.iloc[tested], labels[tested]
    elif suite == "planted":
        for name in names("tables/values"):
            train, test = split(name, "random")
            yield name, train, *planted(test, 0.06)
    else:
        for name in protocol.names("anomaly"):
            train, test, is_outlier = protocol.anomaly_split(name, 0)
            yield name, _frame(train), _frame(test), is_outlier


def unlabelled(suite: str) -> Iterator[tuple[str, Frame, Array]]:
    """(name, rows, is_outlier) of the same suites: one table that holds its anomalies."""
    if suite == "odd":
        for name, train, test, is_outlier in after_normal_rows("odd"):
            normal = train[:3000]
            rows = pd.concat(
                [normal, test[is_outlier == 1][: len(normal) // 30]], ignore_index=True
            )
            order = np.random.default_rng(0).permutation(len(rows))
            yield name, rows.iloc[order], (order >= len(normal)).astype(float)
    elif suite == "labelled":
        for name in names("tables/labelled"):
            table = shuffled("tables/labelled", name)[:MAX_UNLABELLED_ROWS]
            yield name, table.drop(columns="label"), table["label"].to_numpy()
    elif suite == "planted":
        for name in names("tables/values"):
            yield name, *planted(shuffled("tables/values", name)[:MAX_UNLABELLED_ROWS], 0.02)
    else:
        for name in protocol.names("anomaly"):
            rows, is_outlier = protocol.mixed_rows(name, 0)
            yield name, _frame(rows), is_outlier
