"""The deep GP poster's table of test log-likelihoods, on the ten sets that are public."""

from itertools import product

import numpy as np
from protocol import POSTER_REGRESSION_SETS, regression_split, sample_scores
from scipy.stats import rankdata

import askance

from .workspace import Figures, Workspace

MODELS = [
    *product(["GP", "GP-GP", "GP-GP-GP"], ["vi"]),
    *product(["LV-GP", "LV-GP-GP", "LV-GP-GP-GP"], ["vi", "iwvi"]),
]
# The poster's last column, in the order of POSTER_REGRESSION_SETS.
PUBLISHED = [-0.91, 0.20, 1.97, 0.03, -0.11, 2.72, 3.95, 1.27, 2.26, 2.98]


def regression_set(name: str, stack: str, inference: str, split: int, schedule: str) -> Figures:
    x, y, x_test, y_test = regression_split(name, split)
    model = askance.DeepGP(
        stack, inference=inference, schedule=schedule, random_state=split, n_jobs=1
    )
    return sample_scores(model.fit(x, y).predict_distribution(x_test).sample(2000), y_test)


def uci(work: Workspace) -> None:
    sets, options = POSTER_REGRESSION_SETS, work.options
    jobs = [
        (name, *model, split, options.schedule)
        for name, model, split in product(sets, MODELS, range(options.splits))
    ]
    runs = work.run(regression_set, jobs)
    table = np.reshape([run["kde_ll"] for run in runs.values()], (len(sets), len(MODELS), -1)).mean(
        axis=2
    )
    rows = [
        [name, *row, published] for name, row, published in zip(sets, table, PUBLISHED, strict=True)
    ]
    rows.append(["Median difference from GP", *np.median(table - table[:, :1], axis=0), ""])
    rows.append(["Average rank (9 is best)", *rankdata(table, axis=1).mean(axis=0), ""])
    work.table(
        "uci",
        [
            "Set",
            *(f"{stack} {inference.upper()}" for stack, inference in MODELS),
            "The last, published",
        ],
        rows,
    )
