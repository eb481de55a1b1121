"""`read_table`, `detect`, `evaluate` and `Findings`."""

import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from askance import AskanceWarning, detect, evaluate, load, read_table
from askance.files import reading

pytestmark = pytest.mark.filterwarnings("ignore::askance.AskanceWarning")


@pytest.fixture
def faulty(make_orders):
    table = make_orders(600, seed=5)
    table[[4, 400, 500], "size"] = None
    table[7, "shop"], table[550, "price"] = "west", 9000
    return table


def test_findings_by_row_cell_and_cause(faulty, saved, tmp_path):
    found = detect(faulty, saved / "train.csv")
    assert found.rows.columns == ["anomaly_score", "p_value", "is_anomaly", "reason"]
    assert found.rows.height == 600 and found.rows["is_anomaly"][[4, 7, 550]].all()
    assert (7, "shop", "west", "new level") in found.cells.select(
        "row", "column", "value", "kind"
    ).rows()
    assert ("size is missing", 3) in found.causes.select("cause", "count").rows()
    assert found.causes["count"].sum() == found.cells.height
    found.report(tmp_path / "page.html")
    assert "size is missing" in (tmp_path / "page.html").read_text("utf-8")
    with pytest.raises(ValueError, match="would change"):
        found.report(saved / "train.csv")


@pytest.mark.parametrize("output", [None, "out.csv"])
def test_a_streamed_file_and_any_frame_give_the_same(faulty, tmp_path, monkeypatch, output):
    faulty.write_csv(tmp_path / "t.csv")
    monkeypatch.setattr(reading, "PART_BYTES", 8192)
    streamed = detect(tmp_path / "t.csv", output=output and tmp_path / output)
    for frame in (faulty, faulty.to_pandas()):
        whole = detect(frame)
        for part in ("rows", "cells", "causes"):
            assert_frame_equal(getattr(streamed, part), getattr(whole, part))


def test_an_array_is_matched_by_position():
    rows = np.random.default_rng(0).normal(size=(300, 3))
    assert detect([[0, 50, 0]], rows, ignore=0).cells["column"].to_list() == ["x1"]


def test_an_unreadable_target_is_flagged(make_orders):
    table = make_orders(60).cast({"price": pl.String})
    table[5, "price"] = "TBC"
    rows = detect(table, target="price").rows
    assert rows["is_anomaly"][5] and rows["reason"][5].startswith("price 'TBC' is not a number")


def test_read_table_takes_the_flags_and_loses_no_cell(tmp_path):
    (tmp_path / "t.csv").write_text("a;b;c;d\n1.234;1/2/2024;7;1,5\n-9;3/4/2024;8;TBC\n2;;9;2,5\n")
    with pytest.warns(AskanceWarning, match="Row 3, column 'd': 'TBC'"):
        table = read_table(tmp_path / "t.csv", date_order="mdy", missing=-9, categorical="c")
    assert table["a"].to_list() == [1234, None, 2]
    assert str(table["b"][0]) == "2024-01-02" and table["c"].dtype == pl.Categorical
    assert table["d"].to_list() == ["1.5", "TBC", "2.5"]


def test_flags_given_to_a_fit_are_stored_in_the_model(askance, tmp_path):
    rows = "".join(
        f"{1 + i % 9}/{1 + i % 7}/2024,{-999 if i % 10 == 0 else i % 13}\n" for i in range(99)
    )
    (tmp_path / "t.csv").write_text(f"day,n\n{rows}")
    assert askance("fit t.csv -o m.askance --date-order mdy --missing=-999").status == 0
    score = load("m.askance").anomaly_score
    assert score({"day": "3/4/2024", "n": -999}) == score({"day": "2024-03-04", "n": None})


def test_evaluate_gives_the_commands_figures(askance, saved):
    paths = saved / "regressor.askance", saved / "new.csv"
    printed = json.loads(askance("evaluate --json", *paths).out)
    assert evaluate(*paths) == printed
    assert evaluate(load(paths[0]), read_table(paths[1]).to_pandas(), target="price") == printed
