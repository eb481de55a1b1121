import numpy as np
import pandas as pd
import pytest
from generated import normal_rows, orders

import askance


def test_halves_of_one_table_raise_false_alarms_at_the_stated_rate():
    frames = (orders(200, seed)[0] for seed in range(200))
    p_values = np.array([askance.drift(frame[:100], frame[100:]).p_value for frame in frames])
    for alpha in (0.01, 0.05, 0.5):
        error = 3 * np.sqrt(alpha * (1 - alpha) / 200)
        assert np.mean(p_values <= alpha) == pytest.approx(alpha, abs=error)


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("amount", lambda cells: cells + 6),
        ("amount", lambda cells: 50 + 2 * (cells - 50)),
        ("amount", lambda cells: cells.where(cells.index % 5 > 0)),
        ("shop", lambda cells: cells.replace("north", "south")),
        ("shop", lambda cells: cells.where(cells.index % 5 > 0, "moon")),
        ("gift", lambda cells: ~cells),
    ],
    ids=["mean", "spread", "gaps", "shares", "new level", "boolean"],
)
def test_the_shifted_column_ranks_first(column, change):
    batch = orders(300, seed=1)[0]
    found = askance.drift(orders(600)[0], batch.assign(**{column: change(batch[column])}))
    assert found.shifted
    assert [c.name for c in found.columns if c.p_value <= 0.01] == [column]


def test_a_broken_correlation_is_noticed():
    reference, batch = normal_rows(600), normal_rows(200, seed=1)
    reference[:, 1] = 0.9 * reference[:, 0] + np.sqrt(0.19) * reference[:, 1]
    assert askance.drift(reference, batch).shifted


def test_later_dates_and_new_identifiers_are_no_shift():
    frame = orders(600)[0].assign(id=range(600))
    batch = frame[400:].assign(day=frame["day"] + pd.Timedelta(days=70))
    with pytest.warns(askance.AskanceWarning, match="'id'"):
        assert not askance.drift(frame[:400], batch).shifted


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("value", [1.0, "yes"])
def test_a_nearly_empty_column_that_fills_up_is_noticed(seed, value):
    frame = pd.DataFrame(normal_rows(400, 2), columns=["a", "b"]).assign(refund=value)
    frame.loc[1:299, "refund"] = None
    found = askance.drift(frame[:300], frame[300:], random_state=seed)
    assert found.shifted
    assert found.columns[0].name == "refund"


def test_a_constant_column_that_changes_is_noticed():
    reference, batch = normal_rows(300), normal_rows(100, seed=1)
    reference[:, 2], batch[:, 2] = 1, 2
    assert askance.drift(reference, batch).columns[0][::2] == ("x2", pytest.approx(0, abs=0.001))


def test_the_result_ignores_the_threads():
    tables = normal_rows(200), normal_rows(100, seed=1)
    assert askance.drift(*tables, n_jobs=1) == askance.drift(*tables, n_jobs=2)


def test_refusals():
    frame = orders()[0]
    with pytest.raises(ValueError, match="at least 6 reference rows"):
        askance.drift(frame[:3], frame)
    with pytest.raises(ValueError, match="no column in common"):
        askance.drift(frame, frame.add_prefix("new_"))
    with pytest.raises(ValueError, match="tolerance"):
        askance.drift(frame, frame, tolerance=-1)
    with pytest.raises(ValueError, match="alpha"):
        askance.drift(frame, frame, alpha=0)


@pytest.mark.parametrize("first", [0, 200])
def test_overlapping_tables_are_no_shift(first):
    rows = np.random.default_rng(0).normal(size=(800, 8))
    assert askance.drift(rows[:600], rows[first : first + 600]).p_value > 0.05


def test_a_table_has_not_drifted_from_itself_or_its_float32_copy():
    random = np.random.default_rng(0)
    vendors = [f"v{k}" for k in random.zipf(1.3, 5000)]
    table = pd.DataFrame({"vendor": vendors, "rate": random.choice([0.1, 0.3, 0.7], 5000)})
    for batch in (table, table.astype({"rate": "float32"})):
        assert askance.drift(table, batch).p_value > 0.5


def test_copies_and_named_groups_count_as_one_draw():
    def visits(seed):
        return np.repeat(normal_rows(100, seed=seed), 5, axis=0)

    def named(seed):
        rows = pd.DataFrame(visits(seed) + 0.1 * normal_rows(500, seed=seed + 100))
        return rows.add_prefix("x").assign(patient=np.arange(500) // 5)

    copies = [askance.drift(visits(s), visits(s + 50)).p_value for s in range(20)]
    groups = [askance.drift(named(s), named(s + 50), groups="patient").p_value for s in range(20)]
    assert np.median(copies) > 0.15 and np.median(groups) > 0.15


def test_a_small_shift_is_reported_and_is_no_alarm():
    reference, batch = normal_rows(10_000, 2), normal_rows(10_000, 2, seed=1) + np.array([0.15, 0])
    found = askance.drift(reference, batch)
    assert found.p_value <= 0.01 and not found.shifted
    assert found.columns[0].effect == pytest.approx(0.06, abs=0.02)
    assert found.columns[0].median == pytest.approx((0, 0.15), abs=0.05)
    assert askance.drift(reference, batch, tolerance=0.03).shifted


def test_gaps_new_levels_and_other_columns_are_counted():
    frame = orders(400)[0]
    shop = frame["shop"].where(frame.index % 4 > 0, "moon").where(frame.index % 10 != 1)
    found = askance.drift(frame, frame.assign(shop=shop).rename(columns={"gift": "present"}))
    assert (found.absent, found.added) == (["gift"], ["present"])
    worst = found.columns[0]
    assert (worst.name, worst.missing, worst.new_levels) == ("shop", (0, 0.1), 0.25)
    assert worst.effect == pytest.approx(0.35)
