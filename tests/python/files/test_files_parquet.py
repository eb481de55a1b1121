import io
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from whole_file import read

from askance._inputs import open_table
from askance._tables import to_table
from askance.files import FileError, write
from askance.files.arrow_types import to_series


def parquet(table, **options):
    pq.write_table(pa.table(table), buffer := io.BytesIO(), **options)
    return buffer.getvalue()


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "frequency", ["Y", "Y-JUN", "Q", "Q-MAR", "2M", "W", "W-WED", "B", "D", "h", "min", "s"]
)
def test_a_period_is_its_start(read_content, frequency):
    periods = pd.period_range("1968-05-08", periods=9, freq=frequency).insert(9, pd.NaT)
    typed = read_content(parquet(pd.DataFrame({"k": periods}))).typed["k"]
    assert typed.cast(pl.Datetime).to_list() == [*periods.start_time[:9], None]


def test_an_extension_type_whose_package_is_not_loaded():
    known = {"ARROW:extension:name": "pandas.period", "ARROW:extension:metadata": '{"freq": "M"}'}
    field = pa.field("k", pa.int64(), metadata=known)
    assert str(to_series(field, pa.array([600]))[0]) == "2020-01-01"


@pytest.mark.filterwarnings("ignore::askance.AskanceWarning")
@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (pd.interval_range(0, 2), "(0, 1]"),
        (
            pd.date_range("2024-01-01 05:30", periods=2, tz="+05:30"),
            datetime(2024, 1, 1, tzinfo=UTC),
        ),
        (np.array([2**64 - 1, 2**63 + 5], "u8"), str(2**64 - 1)),
        (pa.array([Decimal("1.5")] * 2, pa.decimal256(76, 38)), 1.5),
        (pa.array([Decimal("1.5")] * 2, pa.decimal256(20, 2)), 1.5),
        (pa.array([b"\x12" * 16] * 2, pa.uuid()), "12" * 16),
        (pa.array(["{}"] * 2, pa.json_()), "{}"),
        (pa.array([[("a", 1)]] * 2, pa.map_(pa.string(), pa.int8())), '{"a":1}'),
    ],
    ids=["interval", "offset", "unsigned", "wide", "narrow", "uuid", "json", "map"],
)
def test_rarer_types_are_read_and_written(tmp_path, cells, first):
    table = {"k": cells} if isinstance(cells, pa.Array) else pd.DataFrame({"k": cells})
    (tmp_path / "t.parquet").write_bytes(parquet(table))
    rows = open_table(tmp_path / "t.parquet").whole()
    assert rows.typed["k"][0] == first and to_table(rows).width == 1
    for ending in ("parquet", "csv", "jsonl", "xlsx"):
        write([(rows.source, pl.DataFrame())], str(tmp_path / f"o.{ending}"), protected=[])
    assert read(str(tmp_path / "o.parquet")).typed.equals(rows.typed)


def test_far_dates_in_sparks_format(read_content):
    days = [datetime(1500, 1, 1), datetime(9999, 12, 31)]
    content = parquet({"k": days}, use_deprecated_int96_timestamps=True, store_schema=False)
    assert read_content(content).typed["k"].to_list() == days


def test_a_saved_index_is_kept_and_is_no_feature(tmp_path):
    pd.DataFrame({"x": [1.5, 2.5, 3.5]}, index=[4, 9, 4]).to_parquet(tmp_path / "t.parquet")
    rows = open_table(tmp_path / "t.parquet").whole()
    assert (rows.original.width, rows.features().typed.columns) == (2, ["x"])


def test_the_files_of_a_folder_may_differ_in_types_but_not_in_columns(tmp_path):
    for name, cells in (("a", [1]), ("b", [2.5]), ("c", [None])):
        (tmp_path / f"{name}.parquet").write_bytes(parquet({"x": cells}))
    assert read(str(tmp_path)).typed["x"].to_list() == [1, 2.5, None]
    (tmp_path / "d.parquet").write_bytes(parquet({"x": [1], "y": [2]}))
    with pytest.raises(FileError, match=r"'d\.parquet' differs .* column 'y'"):
        read(str(tmp_path))


def test_the_parts_of_a_folder_are_in_the_order_of_their_numbers(tmp_path):
    for part in range(12):
        pq.write_table(pa.table({"n": [part]}), tmp_path / f"part.{part}.parquet")
    assert read(str(tmp_path)).typed["n"].to_list() == list(range(12))


def test_a_map_with_numbers_as_keys(tmp_path):
    maps = pa.array([[(1, 2)], None], pa.map_(pa.int32(), pa.int32()))
    pq.write_table(pa.table({"m": maps}), tmp_path / "t.parquet")
    assert read(str(tmp_path / "t.parquet")).typed["m"].to_list() == ['{"1":2}', None]
