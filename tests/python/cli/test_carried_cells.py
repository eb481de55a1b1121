"""What goes into an output is what the user had, and what was skipped is told everywhere."""

import json
import multiprocessing
from datetime import time, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import askance as library

pytestmark = pytest.mark.filterwarnings("ignore::askance.AskanceWarning")

LONG = [1234567890123456789 + i for i in range(40)]
TITLED = "Sales by shop\n\nshop,sold,cost\n" + "".join(
    f"s{i % 5},{i * 7 % 50},{i * 3 % 41}\n" for i in range(80)
)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize(
    "holding",
    [
        pd.DataFrame,
        pa.table,
        dict,
        lambda columns: pd.DataFrame(columns).astype({"id": "Int64"}),
        lambda columns: pd.DataFrame(columns).astype({"id": object}),
        lambda columns: pd.DataFrame(columns).to_records(index=False),
    ],
)
def test_long_identifiers_of_a_frame_are_written_whole(tmp_path, rng, holding, ending):
    path = tmp_path / f"out.{ending}"
    library.detect(holding({"id": LONG, "x": rng.normal(size=40)}), effort="fast", output=path)
    assert library.read_table(path)["id"].to_list() == LONG


def test_a_frame_keeps_its_zones_clock_times_decimals_and_longest_numbers(tmp_path, rng):
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=40),
            "at": pd.date_range("2024-01-01", periods=40, freq="61min", tz="Asia/Tokyo"),
            "clock": [time(i % 24, 30) for i in range(40)],
            "wait": [timedelta(hours=i) for i in range(40)],
            "money": [Decimal(cents) / 100 for cents in LONG],
            "longest": [n * 1000 for n in LONG],
        }
    )
    library.detect(frame, effort="fast", output=tmp_path / "out.parquet")
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert written["at"].dt.tz == frame["at"].dt.tz
    for name in ("at", "clock", "wait", "money"):
        assert written[name].tolist() == frame[name].tolist()
    assert list(map(int, written["longest"])) == frame["longest"].tolist()


@pytest.mark.parametrize(
    "command",
    [
        "check {} --report page.html",
        "detect {} --report page.html",
        "detect {} --target sold --report page.html",
        "drift {0} {0} --report page.html",
        "predict m.askance {} --report page.html",
        "evaluate m.askance {} --report page.html",
        "fit {} -o other.askance",
        "calibrate m.askance {} -o other.askance",
    ],
)
def test_notes_are_in_the_json_and_on_the_page(askance, tmp_path, command):
    (path := tmp_path / "t.csv").write_text(TITLED)
    if "m.askance" in command:
        askance("fit t.csv --target sold --effort fast -o m.askance")
    assert "Sales by shop" in " ".join(
        json.loads(askance(command.format(path), "--json").out)["notes"]
    )
    if "--report" in command:
        page = Path("page.html").read_text()
        assert "t.csv: Skipped the title row" in page and str(tmp_path) not in page


@pytest.mark.parametrize(
    "placeholder", ["9999-12-31", "9999-12-31 23:59:59", "0001-01-01 00:00:00"]
)
@pytest.mark.parametrize("usual", [True, False])
def test_dates_at_the_ends_of_the_calendar(askance, rng, placeholder, usual):
    dates = [f"2024-0{i % 9 + 1}-15{placeholder[10:]}" for i in range(200)]
    ends = [placeholder if bool(i % 50) == usual else date for i, date in enumerate(dates)]
    pl.DataFrame({"end": ends, "x": rng.normal(size=200)}).write_csv("t.csv")
    pl.DataFrame({"end": ends[::50] * 50, "x": rng.normal(size=200)}).write_csv("new.csv")
    for command in ("check t.csv", "drift t.csv new.csv", "detect new.csv --normal t.csv"):
        assert askance(command, "--report page.html").status == 0
    assert askance("detect t.csv -o out.xlsx").status == 0
    assert library.read_table("out.xlsx")["end"].equals(library.read_table("t.csv")["end"])


def test_dictionaries_hold_no_nan(make_orders):
    old, new = make_orders(200), make_orders(100, seed=1)
    model = library.fit(old, "price", effort="fast")
    gaps = new.with_columns(price=pl.Series([np.nan, *new["price"][1:]]))
    for found in (library.compare(old, new), library.predict(model, gaps), library.check(gaps)):
        assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["summary"]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_fails_at_once_with_the_reason(examples):
    library.check(examples / "orders.csv")
    with (
        multiprocessing.get_context("fork").Pool(1) as pool,
        pytest.raises(RuntimeError, match="spawn"),
    ):
        pool.apply_async(library.check, [examples / "orders.csv"]).get(timeout=60)
