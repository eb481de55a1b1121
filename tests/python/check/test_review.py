"""Whatever changes a value needs a person's approval, and is written as its column is."""

import openpyxl
import polars as pl
import pytest

import askance
from askance.files import FileError

pytestmark = pytest.mark.filterwarnings("ignore::askance.AskanceWarning")


@pytest.fixture
def orders(tmp_path):
    """With a misspelling in row 3, a stray space in row 5 and a slipped point in row 8."""
    rows = [[("Chicago", "Denver")[i % 2], i % 7 + 1, 3 + i * 37 % 90 + 0.25] for i in range(300)]
    rows = [[city, n, f"{price:.2f}", f"{n * price:.2f}"] for city, n, price in rows]
    rows[3][0], rows[5][0], rows[8][3] = "Dnever", "Denver ", "5850.00"
    lines = ["city,quantity,price,total", *(",".join(map(str, row)) for row in rows)]
    (path := tmp_path / "orders.csv").write_text("\n".join(lines) + "\n")
    return path


def changed_lines(before, after):
    pairs = zip(*(path.read_text().splitlines() for path in (before, after)), strict=True)
    return [new for old, new in pairs if old != new]


def reviewed(orders, verdicts):
    cells = askance.check(orders).cells
    return cells.with_columns(verdict=pl.col("row").replace_strict(verdicts, default=None))


def test_only_approvals_and_repairs_change_the_copy(orders, tmp_path):
    fixed = tmp_path / "fixed.csv"
    assert askance.check(orders, fixed=fixed).corrected == 1
    review = reviewed(orders, {3: " Fix", 5: "right", 8: "fix"})
    found = askance.check(orders, fixed=fixed, review=review)
    assert changed_lines(orders, fixed) == ["Denver,4,24.25,97.00", "Chicago,2,29.25,58.50"]
    assert found.corrected == 2 and 5 not in found.cells["row"]
    assert askance.check(fixed, fixed=tmp_path / "again.csv", review=review).corrected == 0


def test_a_review_in_a_workbook_may_edit_what_is_expected(orders, tmp_path):
    askance.check(orders, output=tmp_path / "cells.xlsx")
    sheet = (book := openpyxl.load_workbook(tmp_path / "cells.xlsx")).active
    columns = {cell.value: cell.column for cell in sheet[1]}
    for row in sheet.iter_rows(min_row=2):
        if row[0].value == 8:
            row[columns["verdict"] - 1].value, row[columns["expected"] - 1].value = "fix", 58.4
    book.save(tmp_path / "cells.xlsx")
    askance.check(orders, fixed=tmp_path / "fixed.csv", review=tmp_path / "cells.xlsx")
    assert changed_lines(orders, tmp_path / "fixed.csv")[-1] == "Chicago,2,29.25,58.40"


def test_an_approval_of_a_cell_that_has_changed_is_named_and_passed_over(orders, tmp_path):
    review = reviewed(orders, {3: "fix", 8: "fix"})
    orders.write_text(orders.read_text().replace("Dnever", "Dover"))
    found = askance.check(orders, fixed=tmp_path / "fixed.csv", review=review)
    assert "Dover" in (tmp_path / "fixed.csv").read_text() and found.corrected == 2
    assert "no longer hold the reviewed value: row 3 of 'city'" in found.notes[0]


@pytest.mark.parametrize(
    ("approval", "why"),
    [
        ((999, "city", "Dnever", "Denver"), "no longer hold"),
        ((3, "town", "Dnever", "Denver"), "no longer hold"),
        ((3, "city", "Dnever", None), "no expected value"),
        ((3, None, None, None), "never drops"),
    ],
)
def test_other_approvals_that_cannot_be_followed(copied, orders, approval, why):
    found = copied(orders, approval)[1]
    assert found.corrected == 1 and why in found.notes[0]


def test_a_code_that_a_spreadsheet_saved_as_a_number_is_not_written(copied, tmp_path):
    codes = ["00417" if i % 2 else "00935" for i in range(200)]
    codes[9] = "0O417"
    pl.DataFrame({"code": codes, "n": range(200)}).write_csv(path := tmp_path / "t.csv")
    found = copied(path, (9, "code", "0O417", "417"))[1]
    assert found.corrected == 0 and "saved as a number" in found.notes[-1]
    assert copied(path, (9, "code", "0O417", "00417"))[1].corrected == 1


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("row,column,value\n3,city,Dnever", "lacks the columns 'expected', 'verdict'"),
        ("3,city,Dnever,Denver,yes", "Row 2 has the verdict 'yes'"),
        ("x,city,Dnever,Denver,fix", "Row 2 has no position"),
        ("3,city,Dnever,Denver,fix\n3,city,Dnever,Denver,right", "Rows 2 and 3 say different"),
        ("8,total,5850,58..5,fix", "Row 2: '58..5' is not a number"),
    ],
)
def test_a_faulty_review_stops_before_anything_is_written(orders, tmp_path, lines, cause):
    header = "" if lines.startswith("row") else "row,column,value,expected,verdict\n"
    (tmp_path / "cells.csv").write_text(f"{header}{lines}\n")
    with pytest.raises(FileError, match=f"cells.csv: .*{cause}"):
        askance.check(orders, fixed=tmp_path / "fixed.csv", review=tmp_path / "cells.csv")
    assert not (tmp_path / "fixed.csv").exists()


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_review_of_a_clean_table_has_no_rows(tmp_path, ending):
    table, cells = pl.DataFrame({"n": range(50)}), tmp_path / f"cells.{ending}"
    askance.check(table, output=cells)
    assert askance.check(table, fixed=tmp_path / "fixed.csv", review=cells).corrected == 0


@pytest.mark.parametrize(
    ("cells", "typed", "written"),
    [
        (["1.234,50", "7,25", "-80,00"], "2337.5", "2.337,50"),
        (["$1,234.50", "($7.25)", "$80.00"], "-2337", "($2,337.00)"),
        (["12.5 kg", "7 kg", "80.25 kg"], "3", "3 kg"),
        (["12%", "7%", "80%"], "3", "3%"),
        (["1.25", "2.50", "3.75"], "1.125", "1.125"),
        (["1", "2", "3"], "2.5", "2.5"),
        (["1", "2", "3"], "1234567890123456789", "1234567890123456789"),
        (["1.5", "NA", "3.5"], "null", "NA"),
        (["31/01/2024", "02/11/2023", "15/06/2024"], "2024-03-05", "05/03/2024"),
        (["1/31/24", "11/2/23", "6/15/24"], "2024-03-05", "3/5/24"),
        (["1/31/24", "11/2/23", "6/15/24"], "1945-03-05", "1945-03-05"),
        (["31 Jan 2024", "2 Nov 2023", "15 Jun 2024"], "2024-03-05", "5 Mar 2024"),
        (
            ["2024-01-31T09:30:00+02:00", "2023-11-02T17:05:09+02:00"],
            "2024-03-05 23:00:00",
            "2024-03-06T01:00:00+02:00",
        ),
        (["9:30 AM", "5:05 PM", "11:15 AM"], "13:45", "1:45 PM"),
        (["9:30 a.m.", "5:05 p.m.", "11:15 a.m."], "13:45", "1:45 p.m."),
        (["01/31/2024", "11/02/2023", "06/15/2024", "7/4/2024"], "2024-03-05", "03/05/2024"),
        (["0.123456", "7.25", "80.0625"], "3", "3"),
        (["1.0", "7.25", "80.0625"], "3", "3.0"),
        (["Y", "N", "N"], "false", "N"),
        ([" York", " Leeds"], "Hull", " Hull"),
        (["York", "Leeds"], "=f()", "'=f()"),
    ],
)
def test_a_value_is_written_in_its_column_s_format(copied, tmp_path, cells, typed, written):
    rows = "".join(f"{i};{cell}\n" for i, cell in enumerate(cells * 20))
    (path := tmp_path / "t.csv").write_text(f"n;x\n{rows}")
    assert changed_lines(path, copied(path, (0, "x", cells[0], typed))[0]) == [f"0;{written}"]


def test_a_date_that_could_be_two_is_refused(copied, tmp_path):
    (path := tmp_path / "t.csv").write_text("n,day\n1,2024-01-31\n2,2024-02-07\n")
    assert copied(path, (1, "day", "2/7/2024", "2/27/2024"))[0].read_text().endswith("2024-02-27\n")
    with pytest.raises(FileError, match="could be two dates"):
        copied(path, (1, "day", "2024-02-07", "3/4/2024"))


def test_a_frame_of_whole_floats_takes_a_fraction(tmp_path):
    review = [{"row": 1, "column": "x", "value": 1, "expected": 2.5, "verdict": "fix"}]
    askance.check({"x": [0.0, 1.0, 2.0]}, fixed=tmp_path / "fixed.parquet", review=review)
    assert pl.read_parquet(tmp_path / "fixed.parquet")["x"].to_list() == [0, 2.5, 2]


@pytest.mark.parametrize(
    ("cells", "doubtful", "plain"),
    [
        (["1,25", "2,5", "3,75"], "1.125", "1,125"),
        (["1.25", "2.5", "3.75"], "1,125", "1.125"),
        (["12%", "7%", "80%"], "0.43", "0.43%"),
        (["1.250", "12", "2.500.000"], None, "1.125"),
    ],
)
def test_a_number_that_could_be_two_is_refused(copied, tmp_path, cells, doubtful, plain):
    rows = "".join(f"{i};{cell}\n" for i, cell in enumerate(cells * 20))
    (path := tmp_path / "t.csv").write_text(f"n;x\n{rows}")
    assert changed_lines(path, copied(path, (0, "x", cells[0], plain))[0]) == [f"0;{plain}"]
    if doubtful:
        with pytest.raises(FileError, match="could be two numbers"):
            copied(path, (0, "x", cells[0], doubtful))
