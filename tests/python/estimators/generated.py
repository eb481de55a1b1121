"""Seeded tables, and one way to fit and query every kind of model."""

import numpy as np
import pandas as pd

from askance import GPVAE, DeepGP, Detector, Regressor, baselines


def normal_rows(rows, columns=4, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def smooth_task(rows=60, seed=0):
    """Of the three columns, the target depends most on the first and not on the last."""
    x = normal_rows(rows, 4, seed)
    return x[:, :3], np.sin(1.5 * x[:, 0]) + 0.3 * x[:, 1] + 0.1 * x[:, 3]


def orders(rows=120, seed=0):
    """A column of each kind, and a target."""
    random = np.random.default_rng(seed)
    shop = random.choice(["north", "south", "web"], rows)
    frame = pd.DataFrame(
        {
            "amount": random.normal(50, 10, rows),
            "items": pd.array(random.integers(1, 6, rows), dtype="Int64"),
            "shop": shop,
            "gift": random.random(rows) < 0.3,
            "day": np.datetime64("2024-01-01", "us") + random.integers(0, 60, rows).astype("m8[D]"),
        }
    )
    frame.loc[::9, "items"] = pd.NA
    target = 0.1 * frame["amount"] + 3 * (shop == "web") + random.normal(0, 0.2, rows)
    return frame, target.to_numpy()


def small_models():
    """One of each kind, quick to fit and small to store."""
    network = {"hidden": (8,), "n_steps": 60}
    return [
        Detector(alpha=0.05),
        Regressor(effort="fast"),
        GPVAE(n_inducing=8, latent_dim=2, **network),
        DeepGP(n_inducing=8, width=2, n_steps=60, n_paths=16),
        baselines.VAE(**network),
        baselines.InfoVAE(**network),
        baselines.DevNet(**network),
        baselines.ConditionalVAE(n_paths=16, **network),
    ]


def name_of(model):
    return type(model).__name__


def fit(model, x, y):
    return model.fit(x, y > np.quantile(y, 0.9) if isinstance(model, baselines.DevNet) else y)


def outputs(model, x):
    """(rows, values): a model's main answers."""
    if not hasattr(model, "predict_distribution"):
        return model.anomaly_score(x)[:, None]
    predicted = model.predict_distribution(x)
    return np.column_stack([predicted.mean(), predicted.std(), predicted.quantile([0.1, 0.9])])
