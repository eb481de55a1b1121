"""Causes, changed columns, JSON and exit statuses: what a scheduled run relies on."""

import json
import os
import signal
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from askance import Detector, compare, load, predict
from askance._causes import LISTED_ROWS, shortlist
from askance._names import close_name

pytestmark = pytest.mark.filterwarnings("ignore::askance.AskanceWarning")
JUDGES = ["predict {0}/detector.askance new.csv", "detect new.csv --normal {0}/train.csv"]


def test_a_common_cause_is_one_line_and_an_excess_is_said(askance, saved, make_orders):
    new = make_orders(400, seed=7)
    new.write_csv("clean.csv")
    new[list(range(0, 400, 4)), "size"] = None
    new.write_csv("new.csv")
    model = saved / "detector.askance"
    status, out, _ = askance("predict", model, "new.csv --fail-on drift")
    assert status == 3 and out.splitlines()[2].split()[:4] == ["100", "size", "is", "missing"]
    assert "far more than chance explains" in out
    assert "100 rows: size is missing\n" in askance("predict", model, "new.csv -o out.csv").err
    status, out, _ = askance("predict", model, "clean.csv --fail-on drift")
    assert status == 0 and "far more" not in out


@pytest.mark.parametrize("command", JUDGES)
@pytest.mark.parametrize("absent", [["size"], ["shop", "day"], ["paid"]])
def test_absent_columns_are_findings_and_no_false_alarms(
    askance, saved, make_orders, command, absent
):
    new = make_orders(500, seed=7).drop(absent)
    new[9, "price"] = 900
    new.write_csv("new.csv")
    status, out, _ = askance(command.format(saved), "--json --fail-on columns")
    found = json.loads(out)
    assert status == 3 and {c["column"] for c in found["changed_columns"]} == set(absent)
    assert found["causes"][0]["kind"] == "absent column"
    assert found["flagged"] <= 15 and found["findings"][0]["reason"].startswith("price 900")
    assert not any(name in row["reason"] for row in found["findings"] for name in absent)


def test_an_absent_date_does_not_contradict_its_year():
    days = np.datetime64("1995-01-01") + np.random.default_rng(0).integers(0, 9000, 1500)
    table = pl.DataFrame({"hired": days}).with_columns(year=pl.col("hired").dt.year())
    table = table.with_columns(pay=np.random.default_rng(1).normal(size=1500))
    assert predict(Detector().fit(table[:1000]), table[1000:].drop("hired")).flagged <= 15


def test_added_and_renamed_columns(saved, make_orders):
    new = make_orders(50).rename({"size": "Size cm", "paid": "settled"}).drop("id")
    assert predict(saved / "detector.askance", new).changed_columns == [
        ("absent", "paid", None),
        ("renamed", "size", "Size cm"),
        ("added", "settled", None),
    ]
    with pytest.raises(ValueError, match="lacks the column"):
        load(saved / "detector.askance").p_value(new)
    with pytest.raises(ValueError, match="lacks the columns"):
        predict(saved / "regressor.askance", new)


@pytest.mark.parametrize(
    ("name", "other", "close"),
    [
        ("Amount", "amount ", True),
        ("supplier", "suplier", True),
        ("price", "unit_price", True),
        ("size", "sise", True),
        ("min_price", "max_price", False),
        ("sales_2023", "sales_2024", False),
        ("date", "state", False),
        ("id", "paid", False),
    ],
)
def test_a_name_is_suggested_only_when_it_is_close(name, other, close):
    assert close_name(name, [other]) == (other if close else None)


def test_every_cause_has_rows_on_the_shortlist():
    scores = np.arange(5000.0)[::-1]
    cells = pl.DataFrame({"row": [*range(3000), 4000], "column": ["a"] * 3000 + ["b"], "kind": "k"})
    kept = shortlist(np.arange(5000), scores, cells, 10)
    assert kept.tolist() == [*range(LISTED_ROWS), 4000]


def test_every_command_prints_json(askance, saved):
    train, new, model = (saved / name for name in ("train.csv", "new.csv", "regressor.askance"))
    for *command, key in [
        ("detect", new, "causes"),
        ("fit -o m", new, "stored_rows"),
        ("calibrate -o m", model, new, "support"),
        ("predict", model, new, "predictions"),
        ("drift", train, new, "tolerance"),
    ]:
        assert key in json.loads(askance(*command, "--json").out)


def test_a_small_shift_is_reported_but_is_no_alarm(askance, make_orders):
    make_orders(5000).write_csv("old.csv")
    new = make_orders(5000, seed=1)
    new[list(range(0, 5000, 25)), "size"] = None
    new.write_csv("new.csv")
    status, out, _ = askance("drift old.csv new.csv --fail-on drift")
    assert status == 0 and "4% missing" in out and "less than the tolerance of 10%" in out
    status, out, _ = askance("drift old.csv new.csv --fail-on drift --tolerance 0.01 --json")
    first = json.loads(out)["columns"][0]
    assert (status, first["name"], first["shifted"], first["missing"]) == (
        3,
        "size",
        True,
        [0, 0.04],
    )


def test_drift_judges_the_columns_that_are_left(make_orders):
    new = make_orders(seed=1).rename({"size": "sizes"}).with_columns(paid=True)
    found = compare(make_orders(), new)
    assert found.changed_columns == [("renamed", "size", "sizes")]
    assert "in column 'paid'" in found.summary()


def test_a_terminated_run_leaves_no_file(askance, saved, monkeypatch):
    def terminated(*_):
        os.kill(os.getpid(), signal.SIGTERM)

    monkeypatch.setattr(Detector.__mro__[1], "anomaly_score", terminated)
    outcome = askance("predict", saved / "detector.askance", saved / "new.csv", "-o out.csv")
    assert outcome == (130, "", "askance: interrupted\n") and not list(Path().iterdir())
