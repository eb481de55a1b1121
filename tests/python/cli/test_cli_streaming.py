"""The commands on tables of several parts, and on tables larger than a fit's sample."""

import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from askance import _sampling, load
from askance._commands import ranking
from askance.files import reading


@pytest.fixture
def in_parts(monkeypatch):
    return lambda: monkeypatch.setattr(reading, "PART_BYTES", 8192)


@pytest.fixture
def sampled(monkeypatch, in_parts):
    in_parts()
    monkeypatch.setattr(_sampling, "_MIN_FIT_ROWS", 500)
    monkeypatch.setattr(_sampling, "_MAX_FIT_ROWS", 500)


@pytest.mark.parametrize(
    "command",
    [
        "detect t.csv",
        "detect t.csv --normal {0}/train.csv",
        "detect t.csv --target price",
        "predict {0}/detector.askance t.csv",
        "predict {0}/regressor.askance t.csv",
    ],
)
def test_parts_change_nothing(askance, make_orders, saved, in_parts, command):
    orders = make_orders(600, seed=2)
    orders[550, "size"] = 90
    # The first parts have no target.
    orders.with_columns(price=pl.when(pl.row_index() > 300).then("price")).write_csv("t.csv")
    results = []
    for _ in range(2):
        results.append([askance(command.format(saved), flags) for flags in ("", "-o -")])
        in_parts()
    assert results[0] == results[1]
    assert results[0][1].status == 0 and results[0][1].out.count("\n") == 601


def test_what_is_rare_is_known_beyond_the_sample(askance, make_orders, sampled):
    orders = make_orders(6000)
    orders[5000, "shop"] = "west"
    orders[5500, "size"] = None
    orders[[10, 20, 30], "shop"] = "east"
    orders.write_csv("t.csv")
    assert askance("fit t.csv -o m.askance").status == 0
    model = load("m.askance")
    columns = {column.name: column for column in model.columns_}
    assert model.n_training_rows_ == 6000 and columns["size"].gaps == 1
    assert (columns["shop"].levels[2:], columns["shop"].counts[2:]) == (["east", "west"], [3, 1])

    result = askance("detect t.csv -o out.parquet --report page.html")
    out = pl.read_parquet("out.parquet")
    assert f"Flagged {out['is_anomaly'].sum()} of 6,000 rows" in result.err
    assert out["reason"][5000].startswith("shop west is in no other row")
    assert out["reason"][5500].startswith("size is missing")
    assert "no other row" not in (out["reason"][10] or "")


def test_a_sorted_file_gives_as_good_a_model(askance, make_orders, sampled):
    orders, new = make_orders(6000), make_orders(500, seed=1)
    errors = []
    for table in (orders, orders.sort("price")):
        table.write_parquet("t.parquet")
        assert askance("fit t.parquet --target price --effort fast -o m.askance").status == 0
        distribution = load("m.askance").predict_distribution(new)
        errors.append(distribution.crps(new["price"]).mean())
    assert errors[1] < 1.1 * errors[0] < 1.5  # the noise alone gives 1.13


def test_the_sample_does_not_depend_on_the_format(askance, make_orders, sampled):
    orders = make_orders(3000)
    orders.write_csv("t.csv")
    orders.write_parquet("t.parquet")
    for ending in ("csv", "parquet"):
        assert askance(f"detect t.{ending} -o from_{ending}.parquet").status == 0
    assert_frame_equal(pl.read_parquet("from_csv.parquet"), pl.read_parquet("from_parquet.parquet"))


def test_evaluate_gives_the_figures_of_the_whole(askance, make_orders, saved, monkeypatch):
    orders = make_orders(900, seed=3).with_columns(odd=pl.col("size") > 19.8, w=pl.col("size"))
    orders.write_csv("t.csv")
    assert askance("fit", saved / "train.csv", "--target shop --effort fast -o shop").status == 0
    runs = [
        (saved / "regressor.askance", "t.csv --weight w --json"),
        (saved / "detector.askance", "t.csv --label odd --json"),
        ("shop", "t.csv --json"),
    ]
    whole = [json.loads(askance("evaluate", *run).out) for run in runs]
    monkeypatch.setattr(reading, "PART_BYTES", 8192)
    for run, figures in zip(runs, whole, strict=True):
        assert json.loads(askance("evaluate", *run).out) == pytest.approx(figures)

    # With 200 rows of each class, the rare one is still whole.
    monkeypatch.setattr(ranking, "_KEPT_CELLS", 800)
    sampled = json.loads(askance("evaluate", *runs[1], "--report page.html").out)
    assert sampled == pytest.approx(whole[1], abs=0.06) and sampled["auroc"] != whole[1]["auroc"]


def test_drift_compares_samples_and_counts_all_rows(askance, make_orders, monkeypatch):
    monkeypatch.setattr(reading, "PART_BYTES", 8192)
    monkeypatch.setattr(_sampling, "_MIN_FIT_ROWS", 500)
    monkeypatch.setattr(_sampling, "_MAX_FIT_ROWS", 500)
    rare = pl.format("k{}", (pl.int_range(pl.len()) ** 0.6).floor()).reverse()
    make_orders(3000).with_columns(kind=rare).write_csv("a.csv")
    make_orders(3000, seed=1).with_columns(pl.col("size") + 3, kind=rare).write_csv("b.csv")
    found = json.loads(askance("drift a.csv b.csv --json").out)
    assert (found["reference_rows"], found["rows"]) == (3000, 3000)
    assert [column["name"] for column in found["columns"] if column["shifted"]] == ["size"]
    assert not any(column["new_levels"] for column in found["columns"])
    assert not json.loads(askance("drift a.csv a.csv --json").out)["shifted"]
