import datetime
import re
import runpy

import numpy as np
import polars as pl
import pytest

ADDED = ["anomaly_score", "p_value", "is_anomaly", "reason"]


def test_the_example_shows_every_planted_fault(askance, examples, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    script = runpy.run_path(examples / "make_tables.py")
    status, out, err = askance("detect", examples / "payments.csv")
    assert status == 0
    shown = {
        int(row)
        for row in re.findall(r"^ *(\d+) .*usually", out.partition("p-value")[2], re.MULTILINE)
    }
    assert {position + 2 for position in script["PAYMENT_FAULTS"]} <= shown
    assert re.search(r"fee 900, usually [\d.]+ to [\d.]+", out)
    assert "amount is missing" in out and "currency XAU is in no other row, usually EUR" in out
    assert "'id'" in err


def test_output_keeps_the_rows_and_adds_four_columns(askance, examples):
    status, out, _ = askance("detect -o scored.csv", examples / "payments.csv")
    original = pl.read_csv(examples / "payments.csv", infer_schema=False)
    scored = pl.read_csv("scored.csv", infer_schema=False)
    assert (status, out) == (0, "")
    assert scored.columns == original.columns + ADDED
    assert scored.drop(ADDED).equals(original)
    flagged = (scored["is_anomaly"] == "true").to_list()
    assert scored["reason"].is_not_null().to_list() == flagged
    assert (scored["p_value"].cast(float) <= 0.01).to_list() == flagged


@pytest.mark.parametrize(
    ("column", "value", "reason"),
    [
        ("size", 900, r"size 900, usually 1[\d.]+ to [12][\d.]+ for this price"),
        ("size", None, r"size is missing, usually 1[\d.]+ to [12][\d.]+"),
        ("shop", "west", r"shop west is new, usually (north|south)"),
        ("day", datetime.date(1999, 5, 6), r"day 1999-05-06, usually about 2024-01-\d\d"),
    ],
)
def test_reasons_are_in_the_columns_own_terms(askance, saved, make_orders, column, value, reason):
    new = make_orders(3, seed=2)
    new[1, column] = value
    new.write_csv("new.csv")
    askance("detect new.csv -o out.parquet --normal", saved / "train.csv")
    assert re.match(reason, pl.read_parquet("out.parquet")["reason"][1])


def test_a_cell_that_no_other_row_has_is_the_reason(askance, make_orders):
    table = make_orders().with_columns(tax=19)
    table[1, "shop"], table[2, "size"], table[3, "tax"] = "west", None, 7
    table.write_csv("table.csv")
    askance("detect table.csv -o out.csv")
    reasons = pl.read_csv("out.csv")["reason"][1:4].str.split(", usually").list.first().to_list()
    assert reasons == ["shop west is in no other row", "size is missing", "tax 7"]


def test_two_guilty_columns_are_both_named(askance, saved, make_orders):
    new = make_orders(3, seed=2)
    new[0, "size"], new[0, "price"] = 100, 1000
    new.write_csv("new.csv")
    askance("predict", saved / "detector.askance", "new.csv -o out.csv")
    reason = pl.read_csv("out.csv")["reason"][0]
    assert "size 100, " in reason and "price 1000, " in reason


@pytest.mark.parametrize("effort", ["fast", "default"])
def test_a_reason_cites_only_what_can_be_seen(askance, saved, make_orders, effort):
    make_orders(400, seed=6).write_csv("new.csv")
    flags = f"detect new.csv -o out.csv --alpha 0.5 --effort {effort} --normal"
    askance(flags, saved / "train.csv")
    reasons = "\n".join(pl.read_csv("out.csv")["reason"].drop_nulls())
    cited = re.findall(r"e ([\d.]+), usually (?:about )?([\d.]+)(?: to ([\d.]+))?", reasons)
    assert cited and "no single column stands out" in reasons
    for value, low, high in cited:
        assert not float(low) <= float(value) <= float(high or low)


def test_clock_times_are_read_and_explained_as_times(askance, tmp_path):
    rows = "".join(f"{9 + i % 3}:{i * 7 % 60:02},{i % 5}\n" for i in range(200))
    (tmp_path / "normal.csv").write_text(f"arrival,gate\n{rows}")
    (tmp_path / "new.csv").write_text("arrival,gate\n23:40,2\n")
    out = askance("detect new.csv --normal normal.csv").out
    assert re.search(r"arrival 23:40, usually (09|10):\d\d to 1[01]:\d\d", out)


def test_a_clean_table_has_hardly_any_flags_and_gross_outliers_all_do(askance):
    rows = np.random.default_rng(0).normal(size=(1000, 4))
    np.save("clean.npy", rows)
    rows[:30] *= 30 / np.linalg.norm(rows[:30], axis=1, keepdims=True)
    np.save("dirty.npy", rows)
    askance("detect clean.npy -o clean.csv")
    askance("detect dirty.npy -o dirty.csv")
    assert pl.read_csv("clean.csv")["is_anomaly"].sum() <= 15
    assert pl.read_csv("dirty.csv")["is_anomaly"][:30].all()


def test_gross_errors_in_a_target_are_all_flagged(askance, make_orders, tmp_path):
    table = make_orders(150)
    wrong = list(range(3, 150, 25))
    for row in wrong:
        table[row, "price"] = 900 + row
    table[0, "price"] = None
    table.write_csv("table.csv")
    _, _, err = askance("detect table.csv --target price -o out.csv --report page.html")
    scored = pl.read_csv("out.csv")
    assert scored["is_anomaly"][wrong].all()
    assert scored["is_anomaly"].sum() <= len(wrong) + 3
    pattern = r"price 903 \(expected 1?\d\d(\.\d+)?, 90% within [\d.]+ to [\d.]+\)"
    assert re.fullmatch(pattern, scored["reason"][3])
    assert scored.row(0)[-4:] == (None, None, False, None)
    assert err.count("Left out of the model") == 1
    assert "Predictions and true values" in (tmp_path / "page.html").read_text("utf-8")


def test_a_target_is_checked_against_a_reference(askance, saved, make_orders):
    new = make_orders(20, seed=3)
    new[4, "price"] = 20
    new.write_csv("new.csv")
    askance("detect new.csv --target price --effort fast -o out.csv --normal", saved / "train.csv")
    scored = pl.read_csv("out.csv")
    assert scored["anomaly_score"].arg_max() == 4
    assert scored["is_anomaly"][4]


def test_user_text_is_neither_markup_nor_escape_codes(askance, make_orders):
    table = make_orders().rename({"shop": "[/b]"})
    table[5, "[/b]"] = "[red]\x1b[2J:tada:"
    table.write_csv("table.csv")
    out = askance("detect table.csv").out
    assert r"[/b] [red]\x1b[2J:tada:" in out
    assert "\x1b" not in out


def test_a_wide_table_fits_the_terminal(askance):
    rows = np.random.default_rng(0).normal(size=(200, 80))
    rows[7, 70] = 50
    np.save("wide.npy", rows)
    lines = askance("detect wide.npy --top 3").out.splitlines()
    assert max(map(len, lines)) <= 100
    assert any(re.match(r" *8 .*column_71 50, usually", line) for line in lines)


def test_too_few_rows_for_alpha_is_said(askance, make_orders):
    make_orders(20).write_csv("few.csv")
    status, _, err = askance("detect few.csv --normal few.csv --alpha 0.001")
    assert status == 0
    assert "smallest p-value" in err
