import gzip
import io
import os
import zipfile
from datetime import date, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from whole_file import read

from askance.files import FileError, atomic_output, check_output, write

SCORES = pl.DataFrame({"score": [-0.5, 2.25]})
GERMAN = "id;x;cost;day\n007;1,50;5 €;31.01.2024\n008;-2,00;-6 €;01.02.2024\n"


@pytest.fixture
def written(tmp_path):
    def write_to(name, source, added=SCORES):
        write([(source, added)], str(tmp_path / name), protected=[])
        return tmp_path / name

    return write_to


def test_text_that_looks_like_a_workbooks_markup_stays_text(tmp_path):
    (tmp_path / "t.csv").write_text("n,text\n1,<r>a</r>\n")
    write([(read(str(tmp_path / "t.csv")), pl.DataFrame())], str(tmp_path / "o.xlsx"), protected=[])
    assert read(str(tmp_path / "o.xlsx")).original.rows() == [(1, "<r>a</r>")]


def test_a_csv_keeps_the_users_text_and_dialect(read_content, written, capsysbinary):
    source = read_content(GERMAN)
    text = "id;x;cost;day;score\n007;1,50;5 €;31.01.2024;-0,5\n008;-2,00;-6 €;01.02.2024;2,25\n"
    assert written("out.csv", source).read_bytes() == text.encode()
    assert gzip.decompress(written("out.csv.gz", source).read_bytes()) == text.encode()
    write([(source, SCORES)], "-", protected=["-"])
    assert capsysbinary.readouterr().out == text.encode()


@pytest.mark.parametrize("ending", ["csv", "tsv", "tsv.gz", "parquet", "jsonl", "jsonl.gz", "XLSX"])
def test_every_format_reads_back(read_content, written, ending):
    source = read_content(GERMAN)
    assert_frame_equal(
        read(str(written(f"out.{ending}", source))).typed, source.typed.hstack(SCORES)
    )


@pytest.mark.parametrize("ending", ["csv", "parquet", "jsonl", "xlsx"])
def test_unusual_columns_survive_every_format(read_content, written, ending):
    frame = pl.DataFrame(
        {
            "long": [2**62 + 1, 2],
            "edge": [float("inf"), 1.5],
            "old": [date(1850, 1, 1), None],
            "^.*$": [[1], None],
            "raw": [b"\xff\xfe", None],
            "raws": [[b"\xff"], None],
            "wait": [timedelta(hours=30), None],
        }
    )
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    source = read_content(buffer.getvalue())
    assert_frame_equal(
        read(str(written(f"out.{ending}", source))).typed.drop("score"), source.typed
    )


def test_parquet_is_typed_where_that_loses_nothing(read_content, written):
    frame = pl.read_parquet(written("out.parquet", read_content(GERMAN)))
    assert frame.row(0) == ("007", 1.5, "5 €", date(2024, 1, 31), -0.5)


def test_a_clashing_name_loses_no_column(read_content, written):
    path = written("out.csv", read_content("score,score_input\n1,2\n3,4\n"))
    assert path.read_text().splitlines()[:2] == ["score_input_2,score_input,score", "1,2,-0.5"]


CALLS = ["=1+1", " =A1", "+SUM(A1)", "-2+SUM (A1)", "@IMAGE(A1)", "-2+cmd|' /C calc'!A0", "\t=f()"]
INERT = ["+1-202-555-0100", "+1 (202) 555-0100", "-10 °C", "-10 °C (about)", "@ann", "-", "="]


@pytest.mark.parametrize("text", CALLS + INERT)
def test_only_text_that_would_call_something_is_guarded(read_content, written, text):
    path = written("out.csv", read_content(f"n,a\n1,{text}\n2,x\n"))
    assert path.read_text().splitlines()[1] == f"""1,{"'" * (text in CALLS)}{text},-0.5"""


def test_no_text_becomes_a_formula(read_content, written):
    source = read_content("=a,b,c\n=1+1,-5,{=1}\nx,-1e-3,y\n")
    added = pl.DataFrame({"reason": ["+b(1) is high", "-"]})
    assert written("out.csv", source, added).read_text().splitlines()[:2] == [
        "'=a,b,c,reason",
        "'=1+1,-5,{=1},'+b(1) is high",
    ]
    book = written("out.xlsx", source, added)
    with zipfile.ZipFile(book) as archive:
        assert b"<f" not in archive.read("xl/worksheets/sheet1.xml")
    assert read(str(book)).original.row(0) == ("=1+1", -5, "{=1}", "+b(1) is high")


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_protected_file_is_refused_under_any_name(tmp_path, link):
    data, alias = tmp_path / "data.csv", tmp_path / "alias.csv"
    data.write_text("x")
    link(data, alias)
    for path, protected in ((data, data), (alias, data), (data, alias), (data, tmp_path)):
        with pytest.raises(FileError, match="would change"):
            check_output(str(path), [str(protected)])


@pytest.mark.parametrize(
    ("name", "message"),
    [("no/out.csv", "does not exist"), (".", "folder"), ("out.doc", "must end in")],
)
def test_paths_that_cannot_be_written(read_content, written, name, message):
    with pytest.raises(FileError, match=message):
        written(name, read_content(GERMAN))


def test_an_interrupted_write_leaves_the_earlier_file_alone(tmp_path):
    path = tmp_path / "report.html"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), atomic_output(str(path)) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


def test_permissions_are_the_usual_ones_or_the_earlier_files(read_content, written, tmp_path):
    source = read_content(GERMAN)
    path = written("out.csv", source)
    assert path.stat().st_mode == (tmp_path / "table.csv").stat().st_mode
    path.chmod(0o600)
    assert written("out.csv", source).stat().st_mode & 0o777 == 0o600


def test_added_columns_have_no_decimal_comma_between_commas(read_content, written):
    path = written("out.csv", read_content('n,x\n1,"1,05"\n2,"2,50"\n'))
    assert path.read_text().splitlines()[1] == '1,"1,05",-0.5'


@pytest.mark.parametrize("ending", ["parquet", "jsonl", "xlsx"])
@pytest.mark.parametrize(
    "cells",
    [
        ("1.9", "1.10"),
        ("+44", "+1"),
        ("31/12/45", "13/01/99"),
        ("1900-01-01 00:00", "2024-01-31 09:30"),
    ],
)
def test_carried_cells_keep_their_meaning(read_content, written, ending, cells):
    source = read_content("n,a\n1,{}\n2,{}\n".format(*cells))
    carried = read(str(written(f"out.{ending}", source)))
    assert carried.typed["a"].equals(source.typed["a"])
    assert ":" in cells[0] or tuple(carried.original["a"]) == cells


def test_a_long_whole_number_beside_a_fraction_is_not_rounded(read_content, written):
    source = read_content('{"n": 1234567890123456789}\n{"n": 0.5}\n')
    assert "1234567890123456789" in written("out.csv", source).read_text()
