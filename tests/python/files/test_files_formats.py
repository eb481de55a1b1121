import io
from datetime import date, datetime, time
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal
from whole_file import read

from askance.files import FileError

TABLE = pl.DataFrame(
    {
        "code": ["007", "012", None],
        "n": [1, None, 3],
        "x": [1.23456789012e-12, 2.5, None],
        "ok": [True, None, False],
        "day": [date(2024, 1, 31), None, date(2024, 2, 1)],
        "seen": [datetime(2024, 1, 31, 8, 30), None, datetime(2024, 2, 1)],
        "at": [time(8, 30), None, time(23, 59, 1)],
    }
)


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def workbook(**sheets):
    def write(buffer):
        with xlsxwriter.Workbook(buffer) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for index, row in enumerate(rows):
                    sheet.write_row(index, 1, row)

    return saved(write)


def npy(array):
    return saved(lambda buffer: np.save(buffer, array))


@pytest.mark.parametrize("writer", ["write_csv", "write_parquet", "write_ndjson", "write_excel"])
def test_every_format_gives_the_same_table_whatever_its_name(read_content, writer):
    assert_frame_equal(read_content(saved(getattr(TABLE, writer)), "export").typed, TABLE)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.parquet", saved(TABLE.write_parquet)),
        ("t.xlsx", saved(TABLE.write_excel)),
        ("t.jsonl", saved(TABLE.write_ndjson)),
        ("t.npy", npy(np.ones((9, 9)))),
    ],
    ids=["parquet", "xlsx", "jsonl", "npy"],
)
def test_truncated_files(read_content, name, content):
    with pytest.raises(FileError, match="not a whole"):
        read_content(content[:-30], name)


def test_parquet_dtypes_become_the_standard_few(read_content):
    frame = pl.DataFrame(
        {
            "level": pl.Series(["1"], dtype=pl.Categorical),
            "small": pl.Series([1], dtype=pl.UInt8),
            "money": [Decimal("1.50")],
            "nan": [float("nan")],
            "list": [[1, 2]],
            "struct": [{"a": "b"}],
            "bytes": [b"\x12\x34"],
            "grade": [3.0],
        }
    )
    source = read_content(saved(frame.write_parquet), expected={"grade": "category"})
    assert source.typed.row(0) == ("1", 1, 1.5, None, "[1,2]", '{"a":"b"}', "1234", "3")
    assert_frame_equal(source.original, frame)


def test_a_partitioned_folder(tmp_path):
    for shop, x in (("007", 1), ("012", 2)):
        (tmp_path / f"shop={shop}").mkdir()
        pl.DataFrame({"x": [x]}).write_parquet(tmp_path / f"shop={shop}" / "part[0].parquet")
    (tmp_path / "_SUCCESS").touch()
    assert read(str(tmp_path)).typed.rows() == [(1, "007"), (2, "012")]


def test_json_lines_with_uneven_records(read_content):
    text = '{"a": 1, "b": [1]}\n\n{"a": NaN, "b": {"k": 2}, "c": "x"}\n'
    assert read_content(text, "t.jsonl").typed.rows() == [
        (1.0, "[1]", None),
        (None, '{"k": 2}', "x"),
    ]
    notes = read_content('{"a": 1}\n{"a": 2}\n{"a": "oops"}\n', "t.jsonl").notes
    assert "Row 3, column 'a': 'oops'" in notes[-1]


def test_a_sheet_with_a_title_gaps_and_totals(read_content):
    rows = [["Sales"], [], ["id", "x"], [1, 1e-12], [], [2, "n/a"], [3, "2.5"], ["Total", 2.5]]
    content = workbook(notes=[["about"], ["this"]], data=rows)
    source = read_content(content)
    assert source.typed.to_dict(as_series=False) == {"id": [1, 2, 3], "x": [1e-12, None, 2.5]}
    assert source.row_numbers.to_list() == [4, 6, 7]
    assert "--sheet" in source.notes[0]
    assert read_content(content, sheet="1").typed.columns == ["about"]
    with pytest.raises(FileError, match="sheets 'notes', 'data'"):
        read_content(content, sheet="other")


def test_a_sheet_that_starts_away_from_the_corner_keeps_its_types(read_content, caplog):
    source = read_content(workbook(data=[[], ["x", "empty"], [1.5], [2.5]]))
    assert source.original.rows() == [(1.5, None), (2.5, None)]
    assert not caplog.records


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "f2", ">i2", "S3", "U3"])
def test_arrays(read_content, dtype):
    array = np.asfortranarray([[1, 2], [3, 4]]).astype(dtype)
    assert read_content(npy(array)).typed.rows() == [(1, 2), (3, 4)]


def test_a_structured_array(read_content):
    array = np.array([(1.5, "2024-01-31T08:30")], dtype=[("x", "f8"), ("t", "M8[m]")])
    assert read_content(npy(array)).typed.to_dicts() == [{"x": 1.5, "t": TABLE["seen"][0]}]


@pytest.mark.parametrize(
    ("array", "message"),
    [(np.array([{}]), "never loaded"), (np.ones((2, 2, 2)), "shape"), (np.ones(2) * 1j, "complex")],
)
def test_arrays_that_are_no_table(read_content, array, message):
    with pytest.raises(FileError, match=message):
        read_content(npy(array))
