"""The GP-VAE's parameters, its tables, and its place in scikit-learn."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from generated import normal_rows, orders
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import askance
from askance import GPVAE

SMALL = {"n_inducing": 24, "hidden": (16,), "n_steps": 500, "learning_rate": 0.01}


@pytest.mark.parametrize("ard", [False, True])
def test_u_y_and_v_reproduce_the_encoder(ard):
    rows = normal_rows(100, 3) * [1, 100, 0.01] + [0, 1e4, -5]
    model = GPVAE(ard=ard, latent_dim=2, dtype="float64", **SMALL).fit(rows)
    u, k = model.inducing_points_, RBF(model.lengthscales_)
    mean, variance = model.encode(rows)
    signal, cross = model.amplitude_**2, model.amplitude_**2 * k(u, rows)
    for d, (y, v) in enumerate(
        zip(model.inducing_targets_.T, model.inducing_variances_.T, strict=True)
    ):
        solved = np.linalg.solve(signal * k(u) + np.diag(v + 1e-4 * signal), cross)
        np.testing.assert_allclose(mean[:, d], y @ solved, atol=1e-6)
        np.testing.assert_allclose(variance[:, d], signal - (cross * solved).sum(axis=0), atol=1e-6)
    assert model.inputs_ == ("x0", "x1", "x2")
    with pytest.raises(ValueError, match="read-only"):
        u[0] = 0
    with pytest.raises(AttributeError):
        model.inducing_points_ = u


@parametrize_with_checks([GPVAE(n_inducing=8, hidden=(4,), n_steps=10)])
def test_check_estimator(estimator, check):
    check(estimator)


def test_a_transformer_in_a_pipeline():
    frame, y = orders(200)
    pipeline = make_pipeline(GPVAE(**SMALL), LinearRegression()).set_output(transform="pandas")
    pipeline.fit(frame, y)
    latents, means = pipeline[0].transform(frame), GPVAE(**SMALL).fit(frame).encode(frame)[0]
    np.testing.assert_allclose(
        pipeline.predict(frame), LinearRegression().fit(means, y).predict(means)
    )
    assert list(latents) == ["gpvae0", "gpvae1", "gpvae2", "gpvae3"]
    np.testing.assert_array_equal(
        pipeline[0].inverse_transform(latents), pipeline[0].reconstruct(frame)
    )


def many_types():
    frame = orders(200)[0]
    return frame.assign(
        count=(frame["amount"] > 60).astype("uint8") * 9,
        share=frame["amount"].astype("float32") / 100,
        size=pd.Categorical(np.where(frame["gift"], "large", "small"), ["small", "large"], True),
        floor=pd.Categorical(np.arange(200) % 3),
        zone=np.arange(200) % 4 + 1000,
        paid=frame["day"].dt.tz_localize("Europe/Oslo"),
        wait=frame["day"] - frame["day"].min(),
    )


def test_a_pandas_table_comes_back_with_its_names_and_types(tmp_path):
    frame = many_types()
    GPVAE(categorical="zone", **SMALL | {"latent_dim": 8}).fit(frame).save(tmp_path / "model")
    model = askance.load(tmp_path / "model")
    rebuilt = model.reconstruct(frame, as_frame=True)
    for table in (
        rebuilt,
        model.sample(99, as_frame=True),
        model.variants(frame, 2, as_frame=True),
    ):
        assert table.dtypes.astype(str).to_dict() == frame.dtypes.astype(str).to_dict()
        assert table.notna().all(axis=None)
        assert np.isfinite(model.anomaly_score(table)).all()
    for name in ("shop", "gift", "size", "floor", "zone"):
        assert np.mean(rebuilt[name].to_numpy() == frame[name].to_numpy()) > 0.7, name
    assert (rebuilt["paid"] - frame["paid"]).abs().median() < pd.Timedelta(days=15)
    assert rebuilt["count"].max() < 20


@pytest.mark.parametrize("arrow", [False, True])
def test_polars_and_arrow_tables_come_back_with_their_types(arrow):
    frame = pl.from_pandas(many_types().drop(columns="floor")).with_columns(
        date=pl.col("day").dt.date(),
        hour=pl.Series([datetime.time(8 + i % 9) for i in range(200)]),
        level=pl.col("shop").cast(pl.Enum(["web", "north", "south"])),
        key=pl.int_range(200),
    )
    given = frame.to_arrow() if arrow else frame
    table = GPVAE(ignore="key", **SMALL).fit(given).sample(20, as_frame=True)
    assert type(table) is type(given)
    table = pl.DataFrame(table)
    assert table.drop("level", "key").schema == frame.drop("level", "key").schema
    assert arrow or table["level"].dtype == frame["level"].dtype
    assert table.null_count().sum_horizontal().item() == table["key"].null_count() == 20


def test_the_type_of_an_unused_column_is_not_kept(tmp_path):
    frame = orders()[0].assign(diagnosis=pd.Categorical(["confidential"] * 120))
    model = GPVAE(ignore="diagnosis", n_steps=0).fit(frame)
    model.save(tmp_path / "model")
    assert b"confidential" not in (tmp_path / "model").read_bytes()
    assert model.sample(3, as_frame=True)["diagnosis"].isna().all()


def test_an_array_comes_back_as_a_frame_on_request():
    model = GPVAE(n_steps=5).fit(normal_rows(20, 2))
    table = model.sample(3, as_frame=True)
    assert table.columns == ["x0", "x1"]
    np.testing.assert_array_equal(table.to_numpy(), model.sample(3))
    assert model.sample(0, as_frame=True).shape == (0, 2)
