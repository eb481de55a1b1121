"""What a person would call strange is flagged in a table's own rows, and little else."""

import numpy as np
import pandas as pd
import pytest

import askance


def flagged(table):
    return askance.Detector(contaminated=True).fit_predict(table) == -1


def plain(rng, count, width=4):
    return pd.DataFrame(rng.normal(size=(count, width))).add_prefix("x")


@pytest.mark.parametrize("share", [0.02, 0.05])
def test_a_minority_is_not_an_anomaly(share, rng):
    holiday = rng.random(5000) < share
    assert flagged(plain(rng, 5000).assign(holiday=holiday)).mean() < share / 4.2


def test_rain_is_not_an_anomaly(rng):
    rain = np.where(rng.random(3000) < 0.93, 0, rng.gamma(1, 6, 3000).round(1))
    assert flagged(plain(rng, 3000).assign(rain=rain)).mean() < 0.015


def test_identical_far_rows_do_not_hide_each_other(rng):
    rows = rng.normal(size=(20_000, 6))
    rows[:800] = [8, 0, 0, 8, 0, 0]
    assert flagged(rows)[:800].all()


def test_a_fill_value_does_not_blind_its_column(rng):
    rows = rng.normal(size=(2000, 4))
    rows[:10, 0], rows[10, 0] = 12, 9.97e36
    assert flagged(rows)[:11].all()


def test_a_skewed_column_has_a_low_end_too(rng):
    table = plain(rng, 1000, 2).assign(amount=rng.lognormal(5, 1, 1000).round(2))
    table.loc[0, "amount"] = 0.01
    assert flagged(table)[0]


def test_one_far_cell_shows_among_many_columns(rng):
    rows = rng.normal(size=(1000, 50))
    rows[0, 3] = 8
    assert flagged(rows)[0]


@pytest.mark.parametrize("cities", [12, 60])
def test_a_pair_of_levels_that_never_goes_together(cities, rng):
    city = rng.integers(cities, size=1500)
    state = np.where(np.arange(1500) < 5, city + 1, city) % 4
    others = {name: rng.choice(list("abcd"), 1500) for name in "pqrs"}
    table = pd.DataFrame(
        {"city": [f"c{k}" for k in city], "state": [f"s{k}" for k in state], **others}
    )
    assert flagged(table)[:5].sum() >= 4


def test_an_amount_that_is_odd_for_its_own_vendor(rng):
    vendor = rng.integers(150, size=6000)
    amount = np.exp(rng.normal(4, 1.5, 150)[vendor] + rng.normal(0, 0.15, 6000))
    amount[:10] *= 10
    table = plain(rng, 6000, 2).assign(vendor=[f"v{k}" for k in vendor], amount=amount.round(2))
    assert flagged(table)[:10].sum() >= 9


def test_a_ride_that_ends_a_day_after_it_starts(rng):
    start = pd.Timestamp("2024-03-01") + pd.to_timedelta(rng.uniform(0, 30, 5000), "D")
    km = rng.gamma(2, 2, 5000)
    minutes = np.where(np.arange(5000) < 10, 1420, 3 + 3 * km + rng.exponential(3, 5000))
    assert flagged(
        pd.DataFrame({"start": start, "end": start + pd.to_timedelta(minutes, "m"), "km": km})
    )[:10].all()


def test_huge_payments_outrank_codes_that_are_used_once(rng):
    code = rng.choice(50, 5000, p=(shares := 1 / np.arange(1, 51)) / shares.sum())
    code[5:20] = np.arange(100, 115)
    table = pd.DataFrame(
        {
            "code": [f"K{k}" for k in code],
            "vendor": [f"v{k}" for k in rng.zipf(1.3, 5000)],
            "card": [f"c{k}" for k in rng.integers(0, 500, 5000)],
        }
    )
    table["amount"] = np.r_[
        [93_000, 86_000, 78_000, 72_000, 60_000], rng.lognormal(3.6, 1.4, 4995).round(2)
    ]
    table.loc[:4, ["code", "vendor"]] = "K0", "v1"
    scores = askance.Detector(contaminated=True).fit(table).training_scores_
    assert scores[:5].min() > scores[5:20].max()


def test_a_gap_does_not_borrow_another_rows_error():
    def scores(seed):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(
            {
                "distance": rng.gamma(4, 2.5, 2000),
                "rooms": rng.integers(1, 6, 2000),
                "area": rng.normal(150, 30, 2000),
            }
        )
        table.loc[rng.random(2000) < 0.4, "area"] = np.nan
        table.loc[0] = [46, 6, np.nan]
        for area in (200, 44_515):
            table.loc[1] = [48, 5, area]
            yield askance.Detector(contaminated=True).fit(table).training_scores_[0]

    assert all(beside_error < 1.5 * alone for alone, beside_error in map(scores, range(8)))
