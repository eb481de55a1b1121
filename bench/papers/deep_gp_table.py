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
# The fast schedule gives this many steps to large sets alone. The last model also gets them on all.
FULL_STEPS = 16_000
LARGER_BATCH = 384  # three times the fast schedule's
# These have 52 and 107 test rows, so one split says little, and five cost little.
SMALL_SETS, SMALL_SPLITS = ["forest", "solar"], 5


def regression_set(
    name: str,
    stack: str,
    inference: str,
    split: int,
    schedule: str,
    steps: int | None = None,
    batch: int | None = None,
) -> Figures:
    x, y, x_test, y_test = regression_split(name, split)
    model = askance.DeepGP(
        stack,
        inference=inference,
        schedule=schedule,
        n_steps=steps,
        batch_size=batch,
        random_state=split,
        n_jobs=1,
    )
    return sample_scores(model.fit(x, y).predict_distribution(x_test).sample(2000), y_test)


def uci(work: Workspace) -> None:
    sets, options = POSTER_REGRESSION_SETS, work.options
    splits = {n: max(options.splits, SMALL_SPLITS if n in SMALL_SETS else 1) for n in sets}

    def column(model: tuple[str, str], *schedule: str | int | None) -> list[float]:
        jobs = [[(n, *model, split, *schedule) for split in range(splits[n])] for n in sets]
        runs = work.run(regression_set, chain(*jobs))
        return [np.mean([runs[job]["kde_ll"] for job in own]) for own in jobs]

    table = np.column_stack([column(model, options.schedule) for model in MODELS])
    beside = np.column_stack(
        [
            column(MODELS[-1], "fast", FULL_STEPS),
            column(MODELS[-1], "fast", None, LARGER_BATCH),
            PUBLISHED,
        ]
    )
    rows = [[name, *own, *more] for name, own, more in zip(sets, table, beside, strict=True)]
    rows.append(["Median difference from GP", *np.median(table - table[:, :1], axis=0), "", "", ""])
    rows.append(["Average rank (9 is best)", *rankdata(table, axis=1).mean(axis=0), "", "", ""])
    names = [f"{stack} {inference.upper()}" for stack, inference in MODELS]
    work.table(
        "uci",
        [
            "Set",
            *names,
            f"The last, {FULL_STEPS:,} steps",
            f"The last, batch {LARGER_BATCH}",
            "The last, published",
        ],
        rows,
    )
