import datetime
import io

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from askance import Regressor, plot

BAD_MATHEMATICS = r"$\frac{$"


@pytest.fixture
def ax():
    """Axes that must also survive being drawn."""
    figure = Figure()
    yield figure.add_subplot()
    figure.savefig(io.BytesIO(), format="svg")


@pytest.fixture(scope="module")
def fitted():
    random = np.random.default_rng(0)
    x = random.uniform(size=(600, 2))
    y = 10 * x[:, 1] + random.normal(size=600)
    return Regressor("fast").fit(x[:300], y[:300]), x[300:], y[300:]


def test_without_axes_a_new_figure_is_made():
    ax = plot.scores([1, 2, 3])
    assert ax.figure is pyplot.gcf()
    pyplot.close(ax.figure)


@pytest.mark.parametrize("values", [[0, 1, 2, 7, 9], [5, 7, 7, *[5] * 9], [*[1, 2] * 20, 7, 1e12]])
def test_scores_counts_every_row_and_the_flagged(ax, values):
    every, flagged = plot.scores([*values, np.nan], threshold=7, ax=ax).patches
    assert every.get_data().values.sum() == len(values)
    assert flagged.get_data().values.sum() == 2


def test_the_map_thins_ordinary_rows_and_keeps_the_flagged(ax):
    positions = np.random.default_rng(0).normal(size=(50_000, 2))
    flagged = np.arange(50_000) % 10_000 == 7
    positions[7] = 1e6
    ordinary, near, far = plot.latent_map(
        positions, flagged, {7: BAD_MATHEMATICS}, ax=ax
    ).collections
    assert len(ordinary.get_offsets()) == 2000
    assert np.array_equal(near.get_offsets(), positions[flagged][1:])
    assert far.get_offsets().max() < 6


def test_densities_peak_at_the_prediction(ax, fitted):
    model, x, y = fitted
    plot.densities(model.predict_distribution(x[:3]), y[:3], target=BAD_MATHEMATICS, ax=ax)
    peaks = [line.get_xdata()[line.get_ydata().argmax()] for line in ax.lines]
    assert peaks == pytest.approx(10 * x[:3, 1], abs=1)
    with pytest.raises(ValueError, match="at most 20 rows"):
        plot.densities(model.predict_distribution(x), ax=ax)


def test_the_fan_chart_follows_x(ax, fitted):
    model, x, y = fitted
    along, median = (
        plot.fan_chart(model.predict_distribution(x), y, x[:, 1], ax=ax).lines[0].get_data()
    )
    assert np.array_equal(along, np.sort(x[:, 1]))
    assert median == pytest.approx(10 * along, abs=1.5)


def test_calibration_tells_a_good_model_from_a_biased_one(ax, fitted):
    model, x, y = fitted
    distribution = model.predict_distribution(x)
    plot.calibration(distribution, y, ax=ax)
    good, biased = plot.calibration(distribution, y + 5, ax=ax).lines
    assert good.get_ydata() == pytest.approx(good.get_xdata(), abs=0.15)
    assert max(biased.get_ydata()) < 0.1


def test_the_most_important_column_is_on_top(ax, fitted):
    assert plot.importances(fitted[0], ax=ax).get_yticklabels()[-1].get_text() == "x1"


@pytest.mark.parametrize(
    "values",
    [
        [1.5, 2.5],
        [datetime.date(2024, 1, 1), datetime.date(2024, 3, 1)],
        [datetime.time(9), datetime.time(17)],
    ],
)
def test_column_shift_shows_shares_of_all_rows(ax, values):
    reference, batch = plot.column_shift(values, [values[1], None], ax=ax).patches
    assert reference.get_data().values.sum() == 1
    assert batch.get_data().values[-1] == 0.5
