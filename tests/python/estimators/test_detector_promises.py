"""The false-alarm rate holds on rows that are later, repeated, grouped or discrete."""

import numpy as np
import pandas as pd
import pytest

import askance


def alarms(detector, rows):
    return np.mean(detector.predict(rows) == -1)


@pytest.mark.parametrize(("days", "more"), [(1096, 180), (760, 180), (21, 7)])
def test_being_later_is_not_strange(days, more, rng):
    def rows(first, last, count):
        table = pd.DataFrame(rng.normal(size=(count, 3)), columns=list("abc"))
        return table.assign(date=np.datetime64("2021-01-01") + rng.integers(first, last, count))

    old, new = rows(0, days, 5000), rows(days, days + more, 2000)
    assert alarms(askance.Detector().fit(old), new) < 0.025


@pytest.mark.parametrize("copies", [2, 5])
def test_copies_of_a_row_do_not_calibrate_each_other(copies, rng):
    rows = rng.permutation(np.repeat(rng.normal(size=(600, 6)), copies, axis=0))
    assert alarms(askance.Detector().fit(rows), rng.normal(size=(3000, 6))) < 0.03


def test_repeats_in_a_discrete_table_are_ordinary(rng):
    def rows(count):
        return rng.binomial(4, 0.6, (count, 3)).astype(float)

    detectors = [askance.Detector().fit(rows(1500)) for _ in range(30)]
    assert np.mean([alarms(d, rows(2000)) for d in detectors]) < 0.013
    assert all(alarms(d, [[0, 0, 0], [9, 2, 2]]) == 1 for d in detectors[:3])


def test_a_long_tail_of_levels_keeps_the_false_alarm_rate(rng):
    def rows(count):
        return pd.DataFrame(
            {"vendor": [f"v{k}" for k in rng.zipf(1.2, count)], "x": rng.normal(size=count)}
        )

    assert (
        np.mean([alarms(askance.Detector().fit(rows(2000)), rows(3000)) for _ in range(6)]) < 0.016
    )


def test_a_tiny_heavy_tailed_table_keeps_the_false_alarm_rate(rng):
    fits = (askance.Detector(alpha=0.05).fit(rng.standard_t(1, (30, 1))) for _ in range(400))
    assert np.mean([alarms(d, rng.standard_t(1, (500, 1))) for d in fits]) < 0.058


def test_named_groups_do_not_calibrate_themselves(rng):
    def visits():
        return np.repeat(rng.normal(size=(400, 6)), 5, axis=0) + 0.05 * rng.normal(size=(2000, 6))

    old, new = visits(), visits()
    assert alarms(askance.Detector().fit(old, groups=np.arange(2000) // 5), new) < 0.04


def test_a_date_that_is_absurdly_far_ahead_is_strange(rng):
    day = np.datetime64("2021-01-01") + rng.integers(0, 700, 2000)
    table = pd.DataFrame({"x": rng.normal(size=2000), "day": day})
    far = table[:20].assign(day=np.datetime64("2121-03-01"))
    assert alarms(askance.Detector().fit(table), far) == 1


def test_a_fast_detector_keeps_the_rate_and_finds_a_far_cell(rng):
    detector = askance.Detector(effort="fast").fit(rng.normal(size=(3000, 5)))
    assert alarms(detector, rng.normal(size=(5000, 5))) == pytest.approx(0.01, abs=0.007)
    assert alarms(detector, [[0, 0, 7, 0, 0]]) == 1
