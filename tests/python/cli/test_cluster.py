"""The estimators and the command line on worker processes, which these tests start on loopback."""

import os
import signal

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_task_stream
from numpy.testing import assert_array_equal

from askance import AskanceWarning, Detector, Regressor, _sampling
from askance._commands import streaming
from askance.files import reading


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        client.run(exec, "import askance._dask")
        yield client


@pytest.fixture(scope="module")
def orders(make_orders):
    frame = make_orders(1200).to_pandas()
    frame.loc[700, "size"] = 90
    frame.loc[25::50, "day"] = pd.NaT
    return frame


def partitioned(frame):
    """Unequal partitions, of which the first and the fourth are empty."""
    cuts = [0, 0, 100, len(frame) // 2, len(frame) // 2, len(frame)]
    return dd.from_map(lambda first, end: frame[first:end], cuts[:-1], cuts[1:], meta=frame[:0])


@pytest.mark.parametrize("contaminated", [False, True])
def test_a_detector_is_the_local_one(client, orders, contaminated):
    rows = partitioned(orders)
    with pytest.warns(AskanceWarning, match="'id'"):
        local, spread = (Detector(contaminated=contaminated).fit(X) for X in (orders, rows))
    for method in ("anomaly_score", "p_value", "predict", "decision_function", "embed"):
        result = getattr(spread, method)(rows).compute()
        assert_array_equal(result, getattr(local, method)(orders))
        assert result.index.equals(orders.index)
    assert spread.explain(rows).compute().loc[700].idxmax() == "size"
    if contaminated:
        assert_array_equal(spread.training_scores_.compute(), local.training_scores_)


def test_members_train_on_both_workers_and_give_the_local_model(client, orders):
    frame = orders[:400].drop(columns="id").assign(price=lambda f: f.price.where(f.index % 9 > 0))
    X, y = frame.drop(columns="price"), frame.price
    rows = partitioned(frame)
    features = rows.drop(columns="price")
    with pytest.warns(AskanceWarning, match="45 rows have no target"), get_task_stream() as stream:
        spread = Regressor().fit(features, rows.price)
    assert len({t["worker"] for t in stream.data if "train_member" in str(t["key"])}) == 2
    with pytest.warns(AskanceWarning):
        local = Regressor().fit(X, y)
    assert spread.target_ == "price"
    assert_array_equal(spread.predict(features).compute(), local.predict(X))
    lazy, eager = spread.predict_distribution(features), local.predict_distribution(X)
    assert_array_equal(lazy.interval(coverage=0.8).compute(), eager.interval(0.8))
    assert_array_equal(lazy.quantile([0.1, 0.5]).compute(), eager.quantile([0.1, 0.5]))
    assert_array_equal(lazy.crps(rows.price).compute(), eager.crps(y))
    assert_array_equal(
        spread.surprise(features, y=rows.price).p_value.compute(), local.surprise(X, y).p_value
    )
    with pytest.raises(ValueError, match="y must be a Dask series"):
        spread.surprise(features, y)


def test_a_sorted_frame_is_sampled_evenly_and_counted_whole(client, make_orders, monkeypatch):
    monkeypatch.setattr(_sampling, "_MIN_FIT_ROWS", 1000)
    monkeypatch.setattr(_sampling, "_MAX_FIT_ROWS", 1000)
    frame = make_orders(20_000).drop("id").sort("price").to_pandas()
    frame.loc[19_000, "shop"] = "west"
    model = Detector(alpha=0.05).fit(partitioned(frame))
    assert model.n_training_rows_ == 20_000
    assert model.columns_[1].counts == frame.shop.value_counts().tolist()
    flagged = model.predict(make_orders(4000, seed=1)) < 0
    assert 0.03 < flagged.mean() < 0.07


def test_a_frame_without_rows_is_refused(client, orders):
    with pytest.raises(ValueError, match="no rows"):
        Detector().fit(partitioned(orders[:0]))


def test_a_killed_worker_costs_no_rows(client, orders, tmp_path):
    model = Detector(ignore="id").fit(orders)
    mark = tmp_path / "killed"

    def die_once(part):
        if 600 in part.index and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return part

    with dask.config.set({"dataframe.convert-string": False}):
        rows = dd.from_pandas(orders, npartitions=8).map_partitions(die_once, meta=orders[:0])
    assert_array_equal(model.anomaly_score(rows).compute(), model.anomaly_score(orders))
    assert mark.exists()


def test_the_command_line_gives_the_local_results(client, askance, make_orders, saved, monkeypatch):
    monkeypatch.setattr(reading, "PART_BYTES", 8192)
    make_orders(900, seed=3).write_csv("t.csv")
    scheduler = f"--scheduler {client.scheduler.address}"
    client.wait_for_workers(2, timeout=60)
    for command in ("detect t.csv -o -", f"predict {saved}/regressor.askance t.csv"):
        with get_task_stream(client) as stream:
            result = askance(command, scheduler)
        assert result == askance(command) and result.out.count("\n") == 901
        assert len(stream.data) > 4
    for name, flags in {"a": "", "b": scheduler}.items():
        assert askance("fit t.csv --target price --effort fast -o", name, flags).status == 0
    with open("a", "rb") as local, open("b", "rb") as spread:
        assert local.read() == spread.read()


def test_the_command_line_outlives_a_worker(client, askance, make_orders, monkeypatch, tmp_path):
    monkeypatch.setattr(reading, "PART_BYTES", 8192)
    make_orders(900, seed=3).write_csv("t.csv")
    local, mark = askance("detect t.csv -o -"), tmp_path / "killed"

    def die_once(judge, part):
        if np.isin(500, part.source.positions) and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return streaming._answer(judge, part)  # the worker's own, which is not patched

    monkeypatch.setattr(streaming, "_answer", die_once)
    client.wait_for_workers(2, timeout=60)
    assert askance("detect t.csv -o - --scheduler", client.scheduler.address).out == local.out
    assert mark.exists()
