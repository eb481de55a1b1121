import json

import numpy as np
import polars as pl
import pytest

from askance import GPVAE, Detector, load


def test_predictions_are_the_models_own(askance, saved, make_orders):
    askance("predict", saved / "regressor.askance", saved / "new.csv", "-o out.parquet")
    out, new = pl.read_parquet("out.parquet"), make_orders(200, seed=1)
    assert out.columns[new.width :] == [
        *("mean", "median", "lower_90", "upper_90"),
        *("unfamiliarity_p_value", "surprise_p_value"),
    ]
    assert out["id"].equals(new["id"])
    assert out["mean"].to_numpy() == pytest.approx(load(saved / "regressor.askance").predict(new))


def test_quantiles_go_to_standard_output_without_the_target(askance, saved, make_orders):
    make_orders(5).select("size", "paid", "shop", "day").write_csv("new.csv")
    out = askance("predict", saved / "regressor.askance", "new.csv --quantiles 0.1 0.9").out
    table = pl.read_csv(out.encode())
    assert table.columns[-3:] == ["quantile_0.1", "quantile_0.9", "unfamiliarity_p_value"]
    assert (table["quantile_0.1"] < table["quantile_0.9"]).all()


def test_a_terminal_gets_the_first_predictions(askance, saved, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    out = askance("predict", saved / "regressor.askance", saved / "new.csv", "--top 3").out
    assert "lower_90" in out and "The first 3 of 200 rows" in out


def test_a_batch_is_read_with_the_kinds_that_the_model_knows(askance, tmp_path):
    rows = "".join(f"{['007', '12', 'A4'][i % 3]},{i % 7}\n" for i in range(210))
    (tmp_path / "train.csv").write_text(f"code,n\n{rows}")
    (tmp_path / "new.csv").write_text("n,code\n3,12\n")
    askance("fit train.csv -o m.askance --categorical code,n")
    askance("predict m.askance new.csv -o out.csv")
    assert pl.read_csv("out.csv")["is_anomaly"].to_list() == [False]


def test_a_model_without_names_matches_by_position(askance):
    rows = np.random.default_rng(0).normal(size=(300, 2))
    Detector().fit(rows).save("m.askance")
    pl.DataFrame({"a": [0.5, 0.5], "b": [0.25, 40.0]}).write_csv("new.csv")
    assert "b 40, usually" in askance("predict m.askance new.csv").out
    np.save("wide.npy", np.ones((4, 3)))
    assert "3 columns to match by position" in askance("predict m.askance wide.npy").err


def test_an_autoencoder_gives_its_score(askance):
    rows = np.random.default_rng(0).normal(size=(50, 3))
    model = GPVAE(n_inducing=8, n_steps=5).fit(rows)
    model.save("m.askance")
    np.save("rows.npy", rows)
    askance("predict m.askance rows.npy -o out.csv")
    assert pl.read_csv("out.csv")[:, -1].to_numpy() == pytest.approx(model.anomaly_score(rows))
    assert "Scored 50 rows" in askance("predict m.askance rows.npy").out


def test_layers_fit_a_deep_gp(askance, saved):
    flags = "--target price --layers LV-GP --steps 20 --checkpoint progress -o m.askance"
    assert askance("fit", saved / "new.csv", flags).status == 0
    info = json.loads(askance("info m.askance --json").out)
    assert (info["kind"], info["target"], info["steps"]) == ("DeepGP", "price", 20)
    assert info["options"]["layers"] == "LV-GP"


def test_info_shows_columns_and_members(askance, saved):
    info = json.loads(askance("info --json", saved / "regressor.askance").out)
    assert sum(member["weight"] for member in info["members"]) == pytest.approx(1)
    assert max(info["columns"], key=lambda column: column["importance"])["name"] == "size"
    out = askance("info", saved / "regressor.askance").out
    assert "identifier" in out and info["members"][0]["name"] in out


def test_a_long_table_is_predicted_and_measured_in_slices(askance, saved, monkeypatch):
    paths = saved / "regressor.askance", saved / "new.csv"
    predicted, measured = askance("predict", *paths), askance("evaluate --json", *paths)
    for module in ("answers", "evaluating"):
        monkeypatch.setattr(f"askance._commands.{module}.ROWS_AT_ONCE", 70)
    assert askance("predict", *paths) == predicted
    assert json.loads(askance("evaluate --json", *paths).out) == pytest.approx(
        json.loads(measured.out)
    )


def test_evaluate_measures_a_regressor(askance, saved):
    paths = saved / "regressor.askance", saved / "new.csv"
    metrics = json.loads(askance("evaluate --json --interval 0.8", *paths).out)
    assert 0.5 < metrics["crps"] < metrics["mae"] < metrics["rmse"] < 4
    assert metrics["coverage"] == pytest.approx(0.8, abs=0.12)
    assert "CRPS" in askance("evaluate", *paths).out


@pytest.mark.parametrize(
    ("yes", "no", "flags"), [(1, 0, ""), (True, False, ""), ("fraud", "ok", "--positive fraud")]
)
def test_evaluate_measures_a_detector(askance, saved, make_orders, yes, no, flags):
    table = make_orders(100, seed=4).with_columns(label=pl.Series([yes] * 5 + [no] * 94 + [None]))
    table[list(range(5)), "size"] = 500
    table.write_csv("labelled.csv")
    out = askance(
        "evaluate", saved / "detector.askance", "labelled.csv --json --label label", flags
    )
    metrics = json.loads(out.out)
    assert (metrics["rows"], metrics["auroc"], metrics["recall"]) == (99, 1, 1)
    assert metrics["flagged"] == 5 + metrics["false_alarms"]


def test_a_figure_that_cannot_be_had_is_null(askance, saved, make_orders):
    make_orders(30).with_columns(label=0).write_csv("clean.csv")
    out = askance("evaluate", saved / "detector.askance", "clean.csv --json --label label").out
    assert json.loads(out)["auroc"] is None


def test_drift_names_the_column_that_moved(askance, saved, make_orders):
    assert "No shift found" in askance("drift", saved / "train.csv", saved / "new.csv").out
    make_orders(200, seed=1).with_columns(paid=True).write_csv("moved.csv")
    result = json.loads(askance("drift", saved / "train.csv", "moved.csv --json").out)
    assert result["shifted"]
    assert [column["name"] for column in result["columns"] if column["shifted"]] == ["paid"]
    assert "in column 'paid'" in askance("drift", saved / "train.csv", "moved.csv").out
