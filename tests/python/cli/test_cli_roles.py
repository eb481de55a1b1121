"""Weights, groups, labels, supports, calibration and classes, from the command line and Dask."""

import json

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import askance as library
from askance import _sampling
from askance.files import reading

pytestmark = pytest.mark.filterwarnings("ignore::askance.AskanceWarning")


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr(reading, "PART_BYTES", 8192)
    monkeypatch.setattr(_sampling, "_MIN_FIT_ROWS", 400)
    monkeypatch.setattr(_sampling, "_MAX_FIT_ROWS", 400)


@pytest.fixture
def survey():
    """Half of the rows have a y near 10, and nine times the weight of those near 0."""
    random = np.random.default_rng(0)
    high = random.random(2000) < 0.5
    columns = {"x": random.normal(size=2000), "y": 10 * high + random.normal(size=2000)}
    return pl.DataFrame(columns | {"w": 1.0 + 8 * high, "home": random.integers(0, 300, 2000)})


def test_weights_count_on_a_streamed_file_and_on_dask(askance, survey, small_samples):
    survey.write_csv("t.csv")
    flags = "--target y --weight w --group home --effort fast"
    assert askance("fit t.csv -o m.askance", flags).status == 0
    rows = dd.from_pandas(survey.to_pandas(), npartitions=4)
    spread = library.Regressor("fast").fit(rows[["x", "home"]], rows.y, rows.w, "home")
    for model in (library.load("m.askance"), spread):
        assert model.predict(survey.select("x")).mean() == pytest.approx(9, abs=0.5)
    plain, weighted = (
        json.loads(askance("evaluate m.askance t.csv --json", f).out) for f in ("", "--weight w")
    )
    assert weighted["rmse"] < 3.5 < 6 < plain["rmse"]


@pytest.mark.parametrize(("weight", "said"), [(-2, "-2"), (np.inf, "inf"), (None, "missing")])
def test_a_bad_weight_is_named_wherever_it_stands(askance, survey, small_samples, weight, said):
    survey[1900, "w"] = weight
    survey.write_csv("t.csv")
    status, _, err = askance("fit t.csv -o m --target y --weight w")
    assert status == 1 and "weight 'w'" in err and "row 1902" in err and said in err
    rows = dd.from_pandas(survey.to_pandas(), npartitions=4)
    with pytest.raises(ValueError, match=f"sample_weight .* index 1900 it is {said}"):
        library.Regressor().fit(rows[["x", "w"]], rows.y, "w")


def test_misaligned_weights_are_refused(survey):
    frame = survey.to_pandas()
    rows = dd.from_pandas(frame, npartitions=4)
    for X, y, weights in [
        (frame[["x"]], frame.y, frame.w[1:]),
        (frame[["x"]], frame.y, frame.w[::-1]),
        (rows[["x"]], rows.y, frame.w),
        (rows[["x"]], rows.y, rows.w.loc[5:]),
    ]:
        with pytest.raises(ValueError, match="sample_weight"):
            library.Regressor().fit(X, y, weights)
    for weights in (survey["w"][1:], np.ones(2001)):
        with pytest.raises(ValueError, match=r"sample_weight has \d+ values"):
            library.fit(survey, "y", sample_weight=weights)


def test_groups_keep_a_rows_twin_from_vouching_for_it(askance):
    random = np.random.default_rng(0)
    rows = np.repeat(random.normal(size=(150, 4)), 6, axis=0) + random.normal(0, 0.01, (900, 4))
    table = pl.DataFrame(rows, list("abcd")).with_columns(person=pl.row_index() // 6)
    table.write_csv("t.csv")
    askance("fit t.csv -o m.askance --group person --ignore person")
    model, new = (
        library.load("m.askance"),
        pl.DataFrame(random.normal(size=(1000, 4)), list("abcd")),
    )
    assert (model.p_value(new) <= 0.05).mean() < 0.15
    spread = dd.from_pandas(table.to_pandas(), npartitions=3)
    same = library.Detector(ignore="person").fit(spread, groups=spread.person)
    assert_array_equal(same.anomaly_score(new), model.anomaly_score(new))


def test_a_review_counts_though_the_sample_is_small(askance, small_samples):
    rows = np.random.default_rng(0).normal(size=(4000, 3))
    rows[:40, 0] += 6
    rows[40:80, 1] += 5
    verdicts = [0] * 20 + [None] * 20 + [1] * 20 + [None] * 3940
    table = pl.DataFrame(rows, list("abc")).with_columns(verdict=pl.Series(verdicts))
    table.write_csv("t.csv")
    askance("detect t.csv --label verdict -o out.csv")
    spread = dd.from_pandas(table.to_pandas(), npartitions=4)
    model = library.Detector(contaminated=True).fit(spread, labels="verdict")
    by_position = library.detect(table.drop("verdict"), labels=table["verdict"]).rows
    for scores in (
        pl.read_csv("out.csv")["anomaly_score"].to_numpy(),
        by_position["anomaly_score"].to_numpy(),
        model.anomaly_score(table.drop("verdict")),
    ):
        assert np.median(scores[60:80]) > np.median(scores[20:40])


def test_calibration_widens_intervals_for_noisier_rows(askance, saved, make_orders):
    for seed, name in ((1, "recent.csv"), (2, "next.csv")):
        noise = np.random.default_rng(seed).normal(0, 5, 500)
        make_orders(500, seed).with_columns(pl.col("price") + noise).write_csv(name)
    old = saved / "regressor.askance"
    assert askance("calibrate", old, "recent.csv -o new.askance").status == 0
    before, after = (library.evaluate(m, "next.csv")["coverage"] for m in (old, "new.askance"))
    assert before < 0.7 and after == pytest.approx(0.9, abs=0.05)
    rows = dd.from_pandas(pl.read_csv("recent.csv").to_pandas(), npartitions=3)
    spread = library.load(old).calibrate(rows.drop(columns="price"), rows.price)
    assert library.evaluate(spread, "next.csv")["coverage"] == after


def test_a_declared_support_binds_and_parts_add_up(askance, saved):
    fit = "fit -o m.askance --target price --effort fast", saved / "train.csv"
    assert "outside the declared support" in askance(*fit, "--support 100:").err
    assert askance(*fit, "--support 50:250").status == 0
    assert "from 50, up to 250" in askance("info m.askance").out
    askance("predict m.askance --explain -o out.parquet", saved / "new.csv")
    out = pl.read_parquet("out.parquet")
    total = out.select("baseline", "^part_.*$").sum_horizontal()
    assert total.to_numpy() == pytest.approx(out["mean"].to_numpy(), rel=1e-4)
    assert "part_size" in out and "part_id" not in out


def test_a_category_gets_a_classifier(askance, saved, make_orders, tmp_path):
    err = askance("fit -o m.askance --target shop --effort fast", saved / "train.csv").err
    assert "a Classifier fitted on 300 rows" in err
    assert "'north', 'south'" in askance("info m.askance").out
    askance("predict m.askance -o out.csv --report new.html", saved / "new.csv")
    out = pl.read_csv("out.csv")
    assert (out["class"] == out["shop"]).mean() > 0.95
    assert (out["chance_north"] + out["chance_south"]).to_numpy() == pytest.approx(1)
    assert out["set_90"].str.starts_with(out["class"]).all()
    first = library.predict("m.askance", make_orders(3), explain=True).predictions
    total = first.select("baseline", "^part_.*$").sum_horizontal()
    assert total.to_numpy() == pytest.approx(first["chance"].to_numpy(), abs=1e-4)
    flags = "evaluate m.askance --json --report page.html"
    metrics = json.loads(askance(flags, saved / "new.csv").out)
    assert metrics["accuracy"] == (out["class"] == out["shop"]).mean()
    own = np.where(out["shop"] == "north", out["chance_north"], out["chance_south"])
    assert metrics["log_loss"] == pytest.approx(-np.log(own).mean(), abs=0.01)
    assert "Calibration" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize("flags", ["", "--normal clean.csv"])
def test_wrong_labels_are_found(askance, make_orders, flags):
    make_orders(600, seed=9).write_csv("clean.csv")
    table, wrong = make_orders(600), [3, 200, 450]
    table[wrong, "shop"] = table["shop"][wrong].replace({"north": "south", "south": "north"})
    table.write_csv("t.csv")
    askance(
        "detect t.csv --target shop --alpha 0.02 --effort fast -o out.csv --report page.html", flags
    )
    out = pl.read_csv("out.csv")
    assert out["is_anomaly"][wrong].all() and out["is_anomaly"].sum() <= 15
    assert out["reason"][3].startswith(f"shop {table['shop'][3]} (a chance of")


def test_numbers_are_classes_on_request(make_orders):
    table = make_orders().with_columns(grade=(pl.col("size") // 4).cast(int))
    model = library.fit(table, "grade", categorical="grade", effort="fast")
    assert library.evaluate(model, table)["accuracy"] > 0.9
