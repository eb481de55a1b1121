"""Each kind of wrong cell is found, blamed and corrected, and rare but right ones are let be."""

import datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import askance
from askance import _sampling
from askance._check import TableCheck
from askance._commands.training import FitSettings
from askance.files import reading

pytestmark = pytest.mark.filterwarnings("ignore::askance.AskanceWarning")
SEEDS = range(4)
CITIES = ["Springfield", "Riverton", "Lakewood", "Fairview", "Georgetown", "Ashland"]
GOODS = ["Hammer", "Ladder", "Bucket", "Spanner", "Lantern"]
WORDS = ["delivered", "damaged", "customer", "returned", "parcel", "invoice", "warehouse", "urgent"]


def sales(seed, rows=1500):
    rng = np.random.default_rng(seed)
    place, good = rng.integers(30, size=rows), rng.integers(5, size=rows)
    quantity, price = rng.integers(1, 20, rows), rng.lognormal(3, 0.5, rows).round(2)
    height = rng.normal(172, 9, rows).round()
    return pl.DataFrame(
        {
            "id": [f"INV-{n:05}" for n in seed * rows + np.arange(rows)],
            "phone": [
                f"(555) {n // 10_000}-{n % 10_000:04}" for n in rng.integers(10**6, 10**7, rows)
            ],
            "date": np.datetime64("2024-01-01") + rng.integers(300, size=rows),
            "zip": 41_000 + 37 * place,
            "city": np.array(CITIES)[place % 6],
            "state": np.array(["Ohio", "Utah", "Iowa"])[place % 3],
            "good": np.array(GOODS)[good],
            "code": np.array(["HM", "LD", "BK", "SP", "LT"])[good],
            "shelf": good * 11 + 20,
            "quantity": quantity,
            "price": price,
            "total": (quantity * price).round(2),
            "height": height,
            "weight": (0.9 * height - 82 + rng.normal(0, 1.5, rows)).round(1),
            "note": [" ".join(rng.choice(WORDS, 6)) for _ in range(rows)],
        }
    ).cast(pl.String)


def other(options):
    return lambda text: next(option for option in options if option != text)


def times(factor):
    return lambda text: f"{float(text) * factor:.10g}"


def other_city(text):
    return CITIES[(CITIES.index(text) + 1) % 6]


# column, slip, kind, and whether the original can be known
SLIPS = [
    ("quantity", lambda _: "TBC", "unreadable", True),
    ("weight", lambda _: "-999", "sentinel", False),
    ("date", lambda _: "1900-01-01", "sentinel", False),
    ("city", lambda _: None, "missing", True),
    ("phone", lambda _: None, "missing", False),
    ("city", lambda text: text[:2] + text[3:], "misspelling", True),
    ("good", str.upper, "variant", True),
    ("note", lambda text: text + " ", "variant", True),
    ("note", lambda text: text[:2] + "q" + text[2:], "misspelling", True),
    ("phone", lambda text: text[:-1], "format", False),
    ("id", lambda text: text.replace("0", "O", 1), "format", True),
    ("city", other_city, "contradiction", True),
    ("code", other(["HM", "LD"]), "contradiction", True),
    ("total", lambda text: f"{float(text) + 13.19:.2f}", "contradiction", True),
    ("price", times(100), "decimal point", True),
    ("height", times(0.01), "decimal point", True),
    ("weight", times(-1), "sign", True),
    ("weight", lambda text: f"{float(text) * 2.20462:.2f}", "unit", True),
    ("date", lambda text: "2204" + text[4:], "outlier", False),
    ("id", lambda text: f"INV-{int(text[4:]) - 9:05}", "repeated", False),
]


def is_same(expected, true):
    return expected == true or float(expected) == float(true)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_kind_of_slip_is_found_in_its_own_cell(seed):
    clean = sales(seed)
    dirty = clean.clone()
    rows = 50 + 70 * np.arange(len(SLIPS))
    for row, (name, slip, _, _) in zip(rows.tolist(), SLIPS, strict=True):
        dirty[row, name] = slip(clean[row, name])
    before = dirty.clone()
    found = askance.check(dirty)
    assert dirty.equals(before)
    cells = {(cell["row"], cell["column"]): cell for cell in found.cells.iter_rows(named=True)}
    for row, (name, _, kind, known) in zip(rows.tolist(), SLIPS, strict=True):
        cell = cells.pop((row, name))
        assert (cell["kind"], cell["value"]) == (kind, dirty[row, name])
        assert cell["reason"] and 0.4 < cell["confidence"] < 1
        assert not known or is_same(cell["expected"], clean[row, name]), cell
    assert not cells
    assert found.rows["is_anomaly"].arg_true().to_list() == rows.tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_clean_table_has_no_findings(seed):
    assert askance.check(sales(seed)).cells.is_empty()


@pytest.mark.parametrize("seed", SEEDS)
def test_rare_but_legitimate_values_are_let_be(seed):
    rng, rows = np.random.default_rng(seed), 3000
    table = pl.DataFrame(
        {
            "ward": [f"Ward {n}" for n in np.minimum(rng.zipf(1.6, rows), 400)],
            "country": ["Iceland", "Peru", *rng.choice(["France", "Germany"], rows - 2)],
            "claim": np.where(rng.random(rows) < 0.9, 0, rng.lognormal(6, 1.5, rows)).round(2),
            "amount": (
                rng.lognormal(4, 1.3, rows) * rng.choice([1, -1], rows, p=[0.96, 0.04])
            ).round(2),
            "celsius": rng.normal(14, 6, rows).round(),
            "comment": rng.choice(["", "call back"], rows, p=[0.8, 0.2]),
        }
    )
    assert len(askance.check(table).cells) <= 1


def test_a_second_value_that_clusters_is_no_contradiction():
    table = sales(0).with_columns(
        city=pl.when((pl.col("zip") == "41000") & (pl.int_range(pl.len()) % 3 == 0))
        .then(pl.lit("Fairview"))
        .otherwise("city")
    )
    assert askance.check(table).cells.rows() == []


def test_a_category_that_follows_from_a_number_is_checked():
    score = np.random.default_rng(0).uniform(0, 100, 4000).round(1)
    score[7] = 91
    grade = np.where(score > 50, "pass", "fail")
    grade[7] = "fail"
    cells = askance.check({"score": score, "grade": grade}).cells
    assert cells["row"].to_list() == [7]


def test_copies_are_found_unless_they_are_chance():
    table = sales(1)
    cells = askance.check(pl.concat([table, table[20]])).cells
    assert cells.select("row", "column", "kind", "reason").rows() == [
        (len(table), None, "repeated", f"it is a copy of the row {len(table) - 20} rows up")
    ]
    assert askance.check(table.select("city", "good", "quantity")).cells.is_empty()


def test_normal_rows_expose_errors_that_fill_much_of_a_batch():
    normal, batch = sales(0), sales(1, 300)
    third = pl.int_range(pl.len()) % 3 == 0
    dirty = batch.with_columns(
        pl.when(third).then(None).otherwise("phone").alias("phone"),
        pl.col("good").replace("Hammer", "Hamer"),
        pl.when(third)
        .then(pl.col("height").str.replace(r"\.", "0."))
        .otherwise("height")
        .alias("height"),
    )
    counts = dict(askance.check(dirty, normal).causes.select("column", "count").rows())
    assert counts == {"phone": 100, "good": (batch["good"] == "Hammer").sum(), "height": 100}
    assert "phone" not in askance.check(dirty).cells["column"]
    assert askance.check(batch, normal).cells.is_empty()
    assert askance.check(batch[0], normal).cells.is_empty()


def test_columns_that_one_table_lacks_stop_nothing():
    batch = sales(1, 300).drop("state").with_columns(added=pl.lit("same"))
    batch[4, "added"] = "smae"
    cells = askance.check(batch, sales(0)).cells
    assert cells.select("row", "column", "expected").rows() == [(4, "added", "same")]


def test_ignored_columns_are_not_judged():
    table = sales(2)
    table[3, "good"] = "Hamer"
    assert askance.check(table, ignore="good").cells.is_empty()
    with pytest.raises(ValueError, match="nothing"):
        askance.check(table, ignore="nothing")


def test_a_file_in_parts_gives_the_findings_of_the_whole(tmp_path, monkeypatch):
    table = sales(0, 3000)
    table[10, "good"], table[2900, "weight"] = table[10, "good"][:-1], "-999"
    pl.concat([table, table[20]]).write_csv(path := tmp_path / "sales.csv")
    whole = askance.check(path)
    assert whole.cells["row"].to_list() == [10, 2900, 3000]
    monkeypatch.setattr(reading, "PART_BYTES", 16_384)
    streamed = askance.check(path)
    assert streamed.cells.equals(whole.cells) and streamed.rows.equals(whole.rows)
    assert streamed.causes.equals(whole.causes) and streamed.summary() == whole.summary()
    monkeypatch.setattr(_sampling, "_MIN_FIT_ROWS", 1000)
    monkeypatch.setattr(_sampling, "_MAX_FIT_ROWS", 1000)
    sampled = TableCheck(path, None, FitSettings(), {})
    assert len(sampled.sample) == 1000
    assert sampled.findings().cells["row"].to_list() == [10, 2900, 3000]


def test_approved_corrections_keep_each_column_s_type(tmp_path):
    clean = sales(3).cast({"total": pl.Float64, "quantity": pl.Int32, "city": pl.Categorical})
    dirty = clean.with_columns(
        clean["total"].clone().scatter(5, clean[5, "total"] * 10),
        clean["quantity"].clone().scatter(9, None),
        clean["city"].cast(pl.String).scatter(12, clean[12, "city"].lower()).cast(pl.Categorical),
    )
    review = askance.check(dirty).cells.with_columns(verdict=pl.lit("fix"))
    assert askance.check(dirty, fixed=tmp_path / "fixed.parquet", review=review).corrected == 3
    assert pl.read_parquet(tmp_path / "fixed.parquet").equals(clean)


@pytest.mark.parametrize(
    "table",
    [
        {"a": [1.0]},
        {"a": [None] * 50, "b": [""] * 50},
        {"a": [1e308, -1e308, 1e-308, 0.0, np.inf] * 20, "b": np.arange(100) * 1e300},
        {"a": ["\0", " ", "\U0001f600", "x" * 50_000, "x" * 50_001] * 9},
        {"a": ["01/02/2020", "03/04/2020"] * 20, "b": [datetime.date.max, datetime.date.min] * 20},
        np.random.default_rng(0).normal(size=(5, 300)),
    ],
)
def test_odd_tables_give_sound_findings(table):
    assert askance.check(table).cells["confidence"].is_between(0, 1).all()


def test_the_example_s_errors_are_all_that_is_found():
    cells = askance.check(Path(__file__).parents[3] / "examples/orders.csv").cells
    assert cells["row"].to_list() == [41, 88, 133, 190, 247, 302, 356, 409, 437, 479, 552]
