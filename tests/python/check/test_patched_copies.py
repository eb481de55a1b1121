"""A copy with no corrections is its input, and with one it differs in that cell alone."""

import datetime
import gzip
import json
import zipfile
from decimal import Decimal

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

import askance
from askance.files import FileError, reading

pytestmark = pytest.mark.filterwarnings("ignore::askance.AskanceWarning")

# Each ends in a letter of its own, so that no repair of form is due.
WORDS = st.text("a,;\t\"'\\\n<&é=_", max_size=5).map("w{}z".format)
DAY = datetime.date(2024, 1, 31)


@st.composite
def tables(draw):
    """Rows of a number and a text, the row to correct, and its new text."""
    rows = draw(st.lists(st.tuples(st.integers(-999, 10**9), WORDS), min_size=3, max_size=8))
    return rows, draw(st.integers(0, len(rows) - 1)), draw(WORDS) + "x"


def both_copies(copied, path, table, **flags):
    """Asserts that the copy without corrections is the file, and returns that with one."""
    rows, row, new = table
    assert copied(path, **flags)[0].read_bytes() == path.read_bytes()
    fixed, found = copied(path, (row, "text", rows[row][1], new), **flags)
    assert found.corrected == 1
    return fixed


def corrected(table):
    rows, row, new = table
    return [(n, new if i == row else text) for i, (n, text) in enumerate(rows)]


@settings(max_examples=120)
@given(
    tables(),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]),
    st.sampled_from(["double", "backslash"]),
    st.lists(st.booleans(), min_size=5, max_size=5),
)
def test_csv(copied, tmp_path_factory, table, separator, end, encoding, quoting, choices):
    titled, blank, always_quoted, noted, ended = choices

    def cell(text, earlier):
        """A cell that was quoted stays so."""
        quoted = always_quoted or any(mark in text + earlier for mark in f'{separator}"\n')
        if quoting == "backslash":
            text = text.replace("\\", "\\\\")
        inside = text.replace('"', '""' if quoting == "double" else '\\"')
        return f'"{inside}"' if quoted else text

    def content(rows):
        pairs = zip(rows, table[0], strict=True)
        lines = [separator.join((str(n), cell(new, old), "1.50")) for (n, new), (_, old) in pairs]
        lines[1:1] = [""] * blank
        top = [*["Sales", ""] * titled, separator.join(("n", "text", "price"))]
        text = end.join([*top, *lines, *["", "Source: us"] * noted]) + end * ended
        return text.encode(encoding)

    (path := tmp_path_factory.mktemp("csv") / "t.csv").write_bytes(content(table[0]))
    flags = {"encoding": encoding, "separator": separator, "quoting": quoting}
    assert both_copies(copied, path, table, **flags).read_bytes() == content(corrected(table))


@settings(max_examples=60)
@given(tables(), st.sampled_from(["\n", "\r\n\r\n"]), st.sampled_from([(",", ":"), (" , ", " : ")]))
def test_json_lines(copied, tmp_path_factory, table, end, separators):
    def content(rows):
        records = (
            {"in": {"text": text}, "text": own, "n": n}
            for (n, own), (_, text) in zip(rows, table[0], strict=True)
        )
        return end.join(
            json.dumps(r, separators=separators, ensure_ascii=False) for r in records
        ).encode()

    (path := tmp_path_factory.mktemp("jsonl") / "t.jsonl").write_bytes(content(table[0]))
    assert both_copies(copied, path, table).read_bytes() == content(corrected(table))


def sheets(path):
    return [
        [(c.coordinate, c.value, c.data_type, c.number_format, c.font.b) for row in s for c in row]
        for s in openpyxl.load_workbook(path)
    ]


@settings(max_examples=40)
@given(tables(), st.integers(0, 3), st.integers(0, 30), st.booleans())
def test_xlsx(copied, tmp_path_factory, table, top, left, inline):
    def saved(path, rows):
        with xlsxwriter.Workbook(path, {"constant_memory": inline}) as book:
            book.add_worksheet("Notes").write(0, 0, rows[0][0])
            sheet, bold = book.add_worksheet("A & B"), book.add_format({"bold": True})
            sheet.write_row(top, left, ["n", "text", "double"])
            for i, row in enumerate(rows, top + 1):
                sheet.write_row(i, left, row, bold if i % 2 else None)
                sheet.write_formula(i, left + 2, "=2*ROW()", None, 2 * i + 2)
        return path

    folder = tmp_path_factory.mktemp("xlsx")
    fixed = both_copies(copied, path := saved(folder / "t.xlsx", table[0]), table)
    assert sheets(fixed) == sheets(saved(folder / "wanted.xlsx", corrected(table)))
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(fixed) as new:
        changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
        assert changed == ["xl/worksheets/sheet2.xml"] and old.namelist() == new.namelist()


@settings(max_examples=40)
@given(
    tables(),
    st.sampled_from([pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())]),
    st.fixed_dictionaries(
        {
            "row_group_size": st.sampled_from([2, 100]),
            "compression": st.sampled_from(["none", "zstd", "lz4"]),
            **dict.fromkeys(
                (
                    "use_deprecated_int96_timestamps",
                    "store_decimal_as_integer",
                    "store_schema",
                    "use_compliant_nested_type",
                ),
                st.booleans(),
            ),
        }
    ),
)
def test_parquet(copied, tmp_path_factory, table, kind, options):
    def saved(path, rows):
        numbers, texts = zip(*rows, strict=True)
        columns = {
            "lists": [[n, None] for n in numbers],
            "n": pa.array(numbers, pa.int32()),
            "text": pa.array(texts).cast(kind),
            "at": pa.array(numbers, pa.timestamp("us", "+05:30")),
            "money": pa.array(map(Decimal, numbers), pa.decimal128(14, 2)),
        }
        pq.write_table(pa.table(columns, metadata={"owner": "sales"}), path, **options)
        return pq.ParquetFile(path)

    def layout(file):
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        return file.metadata.metadata, [(g.num_rows, g.column(2).compression) for g in groups]

    folder = tmp_path_factory.mktemp("parquet")
    before, wanted = saved(folder / "t.parquet", table[0]), saved(folder / "w", corrected(table))
    fixed = pq.ParquetFile(both_copies(copied, folder / "t.parquet", table))
    assert fixed.schema.equals(before.schema) and layout(fixed) == layout(before)
    assert fixed.read().to_pylist() == wanted.read().to_pylist()


def cities(rows=200):
    return ["York " if i == rows - 9 else ("Leeds", "York")[i % 2] for i in range(rows)]


def test_a_long_packed_file_is_patched_across_its_parts(copied, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "PART_BYTES", 4096)
    text = "sep=;\nn;city;x\n" + "".join(f'{i};{c};"a\nb"\n' for i, c in enumerate(cities(4000)))
    (path := tmp_path / "t.txt.gz").write_bytes(gzip.compress(text.encode()))
    assert copied(path, name="fixed.txt")[0].read_text() == text.replace("York ", "York")


def test_a_character_with_two_codes_keeps_its_own(copied, tmp_path):
    data = b"name,city\n" + b"".join(
        b"\xfb\xfc%d,%b\n" % (i, c.encode()) for i, c in enumerate(cities())
    )
    (path := tmp_path / "t.csv").write_bytes(data)
    assert copied(path, encoding="cp932")[0].read_bytes() == data.replace(b"York ", b"York")
    with pytest.raises(FileError, match="cp932, cannot hold it"):
        copied(path, (0, "city", "Leeds", "Łódź"), encoding="cp932")


def test_json_values_take_their_key_s_type(copied, tmp_path):
    lines = [f'{{"n": {i}, "day": "2024-01-{i + 1:02}"}}' for i in range(20)]
    lines[:3] = ['{"n": "TBC", "day": null}', '{"day": "2024-01-02" }', '{"n": 2, "day": "x"}']
    (path := tmp_path / "t.jsonl").write_text("\n".join(lines))
    approvals = (0, "n", "TBC", "7"), (0, "day", None, "31 Jan 2024"), (1, "n", None, "1")
    assert copied(path, *approvals, (2, "n", "2", "NA"))[0].read_text().splitlines()[:3] == [
        '{"n": 7, "day": "2024-01-31"}',
        '{"day": "2024-01-02", "n": 1 }',
        '{"n": null, "day": "x"}',
    ]


@pytest.mark.parametrize("date_1904", [False, True])
def test_a_sheet_s_cells_take_their_column_s_type_and_formulas_stay(copied, tmp_path, date_1904):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx", {"date_1904": date_1904}) as book:
        sheet, dated = book.add_worksheet(), book.add_format({"num_format": "d/m/yyyy"})
        sheet.write_row(0, 0, ["day", "n", "city"])
        for i, city in enumerate(cities(), 1):
            if i > 2:
                sheet.write(i, 0, DAY + datetime.timedelta(i), dated)
            sheet.write_row(i, 1, ["TBC" if i == 1 else i, city])
        sheet.write(2, 0, "soon")
        sheet.write_formula(5, 2, '="York "', None, "York ")
        sheet.write_rich_string(6, 2, "Yo", book.add_format({"bold": True}), "rk ")
    days = (0, "day", None, str(DAY)), (1, "day", "soon", str(DAY))
    fixed, found = copied(path, *days, (0, "n", "TBC", "2.5"))
    rows = list(openpyxl.load_workbook(fixed).active.values)
    assert rows[1][:2] == (datetime.datetime(2024, 1, 31), 2.5) and rows[2][0] == rows[1][0]
    assert [row[2] for row in (rows[5], rows[6], rows[192])] == ['="York "', "York ", "York"]
    assert found.corrected == 4 and "a formula: row 6 of 'city'" in " ".join(found.notes)


def test_a_workbook_that_cannot_be_patched_is_refused(copied, tmp_path):
    sheet = (book := xlwt.Workbook()).add_sheet("data")
    for row, city in enumerate(["city", *cities()]):
        sheet.write(row, 0, city)
    book.save(path := tmp_path / "t.xls")
    for name in ("fixed.xls", "fixed.xlsx"):
        with pytest.raises(FileError, match="would lose its other sheets, formulas and formats"):
            copied(path, name=name)
    fixed, found = copied(path, name="fixed.csv")
    assert "York " not in fixed.read_text() and "holds the table alone" in found.notes[-1]


def test_parquet_keeps_pandas_index_and_types_or_refuses(copied, tmp_path):
    table = pd.DataFrame(
        {
            "city": pd.Categorical(cities(), ["York", "York ", "Leeds"], ordered=True),
            "id": pd.array([None, *range(2**60, 2**60 + 199)], dtype="Int64"),
            "month": pd.period_range("2020-01", periods=200, freq="M"),
        },
        pd.RangeIndex(1000, 1200, name="customer"),
    )
    table.to_parquet(path := tmp_path / "t.parquet")
    table.iloc[191, 0], table.iloc[0, 1] = "York", 2**60 - 1
    fixed = copied(path, (0, "id", None, str(2**60 - 1)))[0]
    pd.testing.assert_frame_equal(pd.read_parquet(fixed), table)
    for approval in ((0, "id", None, "2.5"), (0, "city", "Leeds", "Hull")):
        with pytest.raises(FileError, match=r"Cannot write .* in row 1.*type"):
            copied(path, approval)


def test_a_parquet_folder_becomes_one_file(copied, tmp_path):
    table = pl.DataFrame({"n": range(200), "city": cities()}).cast({"n": pl.UInt8})
    for part, rows in enumerate(table.iter_slices(100)):
        (folder := tmp_path / f"t/half={part}").mkdir(parents=True)
        rows.write_parquet(folder / "part.parquet")
    wanted = table.with_columns(
        pl.col("city").str.strip_chars(), half=pl.Series(["0"] * 100 + ["1"] * 100)
    )
    fixed = pl.read_parquet(copied(tmp_path / "t", name="fixed.parquet")[0])
    assert fixed.equals(wanted) and fixed.schema == wanted.schema


def test_int96_keeps_the_year_9999_and_refuses_to_lose_nanoseconds(copied, tmp_path):
    def saved(times):
        table = pa.table({"city": cities(), "at": times})
        pq.write_table(table, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
        return tmp_path / "t.parquet"

    ends = [datetime.datetime(9999, 12, 31, 23, 59, 59, 999_999), None] * 100
    fixed = copied(saved(ends))[0]
    assert pq.read_table(fixed, coerce_int96_timestamp_unit="us")["at"].to_pylist() == ends
    with pytest.raises(FileError, match="nanoseconds of the INT96 column 'at'"):
        copied(saved(pa.array(range(10**18, 10**18 + 200), pa.timestamp("ns"))))


def test_times_after_a_first_date_keep_their_hours(tmp_path):
    moments = [DAY, datetime.datetime(2024, 2, 1, 9, 30)] * 5
    askance.check({"at": moments}, fixed=tmp_path / "fixed.parquet")
    assert pl.read_parquet(tmp_path / "fixed.parquet")["at"][1] == moments[1]
