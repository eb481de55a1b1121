"""The deep GP poster's table of test log-likelihoods, on the ten sets that are public."""

from itertools import chain, product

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
# These have 52 and 107 test rows, so one split says little, and five cost little.
SMALL_SETS, SMALL_SPLITS = ["forest", "solar"], 5


def regression_set(name: str, stack: str, inference: str, split: int, schedule: str) -> Figures:
    x, y, x_test, y_test = regression_split(name, split)
    model = askance.DeepGP(
        stack, inference=inference, schedule=schedule, random_state=split, n_jobs=1
    )
    return sample_scores(model.fit(x, y).predict_distribution(x_test).sample(2000), y_test)


def uci(work: Workspace) -> None:
    sets, options = POSTER_REGRESSION_SETS, work.options
    splits = {n: max(options.splits, SMALL_SPLITS if n in SMALL_SETS else 1) for n in sets}
    jobs = {
        (name, model): [(name, *model, split, options.schedule) for split in range(splits[name])]
        for name, model in product(sets, MODELS)
    }
    runs = work.run(regression_set, chain(*jobs.values()))
    means = [np.mean([runs[job]["kde_ll"] for job in own]) for own in jobs.values()]
    table = np.reshape(means, (len(sets), len(MODELS)))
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
