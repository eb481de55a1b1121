import datetime

import numpy as np
import pandas as pd
import pytest
from generated import normal_rows, orders

from askance import AskanceWarning, Detector


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("contaminated", [False, True])
def test_a_corrupted_cell_ranks_first(seed, contaminated):
    rows = normal_rows(700, 6, seed) @ normal_rows(6, 6, seed + 10) * np.logspace(-3, 3, 6)
    detector = Detector(contaminated=contaminated).fit(rows[:500])
    fresh, guilty = rows[500:], np.arange(200) % 6
    fresh[np.arange(200), guilty] += 6 * rows.std(axis=0)[guilty]
    assert np.mean(detector.explain(fresh).contribution.argmax(axis=1) == guilty) >= 0.95


@pytest.mark.parametrize("seed", range(3))
def test_two_ordinary_numbers_that_never_meet_rank_first(seed):
    rows = normal_rows(620, 5, seed)
    rows[:, 3] = rows[:, 1] + 0.1 * rows[:, 3]
    detector = Detector().fit(rows[:600])
    odd = 0.7 * rows[600:]
    odd[:, [1, 3]] = 1.5, -1.5
    assert (detector.predict(odd) == -1).all()
    first_two = np.sort(np.argsort(-detector.explain(odd).contribution)[:, :2])
    assert (first_two == [1, 3]).all()


@pytest.mark.parametrize("seed", range(3))
def test_two_ordinary_levels_that_never_meet_rank_first(seed):
    frame = pd.DataFrame(normal_rows(620, 3, seed), columns=["a", "b", "c"])
    frame["country"] = np.resize(["DE", "FR", "GB", "US"], 620)
    frame["currency"] = np.resize(["EUR", "EUR", "GBP", "USD"], 620)
    detector = Detector().fit(frame[:600])
    ordinary = frame[600:].query("abs(a) < 2 and abs(b) < 2 and abs(c) < 2")
    odd = ordinary.assign(country="GB", currency="USD")
    assert (detector.predict(odd) == -1).all()
    first_two = np.sort(np.argsort(-detector.explain(odd).contribution)[:, :2])
    assert (first_two == [3, 4]).all()


def test_the_typical_value_follows_the_rest_of_the_row():
    amount = np.random.default_rng(0).uniform(100, 2000, 600)
    frame = pd.DataFrame({"amount": amount, "fee": 0.01 * amount + 0.2 * normal_rows(600)[:, 0]})
    found = Detector().fit(frame).explain(pd.DataFrame({"amount": [300, 1420], "fee": [900, 900]}))
    np.testing.assert_allclose(found.typical[:, 1], [3, 14.2], atol=1)


def test_typical_values_are_in_each_columns_own_terms():
    frame = orders()[0].assign(note=[f"order {n}" for n in range(120)])
    with pytest.warns(AskanceWarning, match="'note'"):
        detector = Detector().fit(frame)
    found = detector.explain(frame[:5].assign(amount=500.0, shop="moon"))
    assert found.contribution.shape == found.typical.shape == (5, 6)
    np.testing.assert_allclose(found.contribution.sum(axis=1), 1, rtol=1e-5)
    assert (found.contribution[:, -1] == 0).all()
    amount, items, shop, gift, day, note = found.typical[0]
    assert 20 < amount < 80
    assert 1 <= items <= 5
    assert shop in set(frame["shop"])
    assert isinstance(gift, bool)
    assert datetime.datetime(2024, 1, 1) <= day <= datetime.datetime(2024, 3, 1)
    assert note is None


def test_the_map_separates_clusters():
    rows = normal_rows(300)
    rows[:150] += 8
    first_axis = Detector().fit(rows).embed(rows)[:, 0]
    assert abs(np.corrcoef(first_axis, np.arange(300) < 150)[0, 1]) > 0.95
