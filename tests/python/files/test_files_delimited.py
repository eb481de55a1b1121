import gzip
import io
import sys
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from whole_file import read

from askance.files import FileError

HEADER = "code,city,price,paid,day\n"
BODY = (
    "007,Zürich,1234.5,true,2024-01-31\n"
    "012,São Paulo,-2.25,false,2024-02-01\n"
    "345,Köln,,true,2024-03-15\n"
    "678,London,8.0,false,\n"
)
CLEAN = HEADER + BODY
TYPED = pl.DataFrame(
    {
        "code": ["007", "012", "345", "678"],
        "city": ["Zürich", "São Paulo", "Köln", "London"],
        "price": [1234.5, -2.25, None, 8.0],
        "paid": [True, False, True, False],
        "day": [date(2024, 1, 31), date(2024, 2, 1), date(2024, 3, 15), None],
    }
)
SPELLINGS = {
    "clean": (CLEAN, None),
    "tabs": (CLEAN.replace(",", "\t"), None),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), "decimal mark"),
    "byte-order mark": (CLEAN.encode("utf-8-sig"), None),
    "utf-16": (CLEAN.encode("utf-16"), "utf_16"),
    "code page": (CLEAN.encode("cp1252"), "cp1252"),
    "gzip": (gzip.compress(CLEAN.encode()), None),
    "crlf": (CLEAN.replace("\n", "\r\n"), None),
    "cr": (CLEAN.replace("\n", "\r"), None),
    "no last line end": (CLEAN.rstrip(), None),
    "sep line": ("sep=|\n" + CLEAN.replace(",", "|"), "separator"),
    "title": ("Sales, by city\n\n" + CLEAN, "Sales"),
    "padded title": ("Sales,,,,\n,,,,\n" + CLEAN, "Sales"),
    "export details": ("Exported,2024-05-01\nBy,Ann\n" + CLEAN, "Exported"),
    "group names": ("Who,,What,,\n" + CLEAN, "Who"),
    "units": (HEADER + ",,EUR,yes or no,UTC\n" + BODY, "row 2"),
    "one unit": (HEADER + ",,$,-,\n" + BODY, "row 2"),
    "empty rows": (HEADER + "\n" + BODY.replace("345", " \n,,,,\n345"), "rows 2, 5, 6"),
    "totals": (CLEAN + "Total,,1240.25,,\n", "row 6"),
    "trailing separator": (CLEAN.replace("\n", ",\n"), "column 6"),
    "no-break space": (CLEAN.replace(" ", "\xa0"), None),
    "padding": (CLEAN.replace(",", " , "), None),
    "padded quotes": (CLEAN.replace(",Köln", ', "Köln"'), None),
    "missing words": (CLEAN.replace(",,", ",N/a,").replace(",\n", ",NULL\n"), "'N/a'"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_each_spelling_gives_the_clean_table(read_content, name):
    content, noted = SPELLINGS[name]
    source = read_content(content)
    assert_frame_equal(source.typed, TYPED)
    assert noted in " ".join(source.notes) if noted else len(source.notes) == 1


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert_frame_equal(read("-").typed, TYPED)


def test_original_keeps_the_text_and_row_numbers_count_skipped_rows(read_content):
    source = read_content("Title\n\nid;x\n007; 1,50\n\n008;NA\n")
    assert source.original.rows() == [("007", " 1,50"), ("008", "NA")]
    assert source.row_numbers.to_list() == [4, 6]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("±5° £", "utf-8"),
        ("Москва", "cp1251"),
        ("おおさか東京", "cp932"),
        ("서울 부산 대구", "cp949"),
        ("北京 上海 广州", "gbk"),
        ("José", "cp1252"),
        ("Växjö Åmål Umeå", "cp1252"),
        ("£ for a m²", "cp1252"),
    ],
)
def test_scripts(read_content, word, encoding):
    assert read_content(f"a,b\n{word},1\n".encode(encoding)).typed["a"][0] == word


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("東京 大阪 京都", "cp932"),
        ("서울 부산 대구", "cp949"),
        ("Växjö Åmål Umeå", "cp1252"),
        ("Tromsø Bodø Ålesund", "cp1252"),
        ("£5.20 £16.00 £3.00", "cp1252"),
        ("Αθήνα Πάτρα Λάρισα", "cp1253"),
        ("Łódź Kraków Gdańsk", "cp1250"),
        ("Žďár Přerov Kroměříž", "cp1250"),
        ("12°C 15°C 9°C", "cp1252"),
    ],
)
def test_a_few_words_that_fill_a_long_table(read_content, words, encoding):
    rows = zip(words.split() * 150, ["pen", "ink", "book"] * 150, strict=True)
    text = "a,item\n" + "".join(f"{word},{item}\n" for word, item in rows)
    assert read_content(text.encode(encoding)).original["a"][:3].to_list() == words.split()


@pytest.mark.parametrize("sign", "£€")
def test_a_sign_among_numbers(read_content, sign):
    text = f"id,amount ({sign})\n" + "".join(f"{i},{i * 7.31:.2f}\n" for i in range(500))
    assert read_content(text.encode("cp1252")).typed.columns[1] == f"amount ({sign})"


def test_a_late_word_decides_the_encoding(read_content):
    text = "n,city\n" + "1,Bonn\n" * 5000 + "2,Москва\n"
    assert read_content(text.encode("cp1251")).typed["city"][-1] == "Москва"


def test_the_encoding_flag_wins(read_content):
    assert read_content("a,b\nRīga,1\n".encode("cp1257"), encoding="cp1257").typed["a"][0] == "Rīga"


@pytest.mark.parametrize(
    ("text", "columns", "height"),
    [
        ("1,2\n3,4\n", ["column_1", "column_2"], 2),
        ("5,,\n1,2,3\n4,5,6\n7,8,9\n", ["column_1", "column_2", "column_3"], 4),
        ("a,x\nb,y\na,y\nb,x\n", ["column_1", "column_2"], 4),
        ("colour,size\nred,big\nred,small\n", ["colour", "size"], 2),
        (",x\n0,1.5\n1,2.5\n", ["column_1", "x"], 2),
        ("0,1,2\n.5,.6,.7\n.1,.2,.3\n", ["0", "1", "2"], 2),
        ("land,2019,2020\nPeru,3,4\nChad,5,9\n", ["land", "2019", "2020"], 2),
        ("a,a,,a_2\n1,2,3,4\n", ["a", "a_3", "column_3", "a_2"], 1),
        ("*,^a.*$,ab\n1,x,3\n", ["*", "^a.*$", "ab"], 1),
        ("x\n1,5\n2,25\n", ["x"], 2),
        ("Report,Sales\nBy,Ann\n\nid,x\n1,2\n3,4\n5,6\n7,8\n", ["id", "x"], 4),
        ('size,n\n5" pipe,1\nnut,2\n6" pipe,3\n', ["size", "n"], 3),
        ('"a\nb",n\n"x\n\ny",1\nz,2\n', ["a\nb", "n"], 2),
        ("a,b\n1,2\nNA,NA\n3,4\n", ["a", "b"], 3),
    ],
)
def test_layouts(read_content, text, columns, height):
    source = read_content(text)
    assert (source.typed.columns, source.typed.height) == (columns, height)
    assert source.original.columns == columns


def test_layout_flags(read_content):
    assert read_content("a,b\nc,d\n", header=False).typed.height == 2
    assert read_content("1,2\n3,4\n", header=True).typed.columns == ["1", "2"]
    assert read_content("p,q\na,b\nc,d\n", skip_rows=1).typed.rows() == [("c", "d")]
    assert read_content("a  b\n1  2\n", separator=" ").typed.rows() == [(1, 2)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Row 3 has 2 cell"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cell"),
        ("a,b\n1,2,3\n4,5,6\n", "Row 2 has 3 cell"),
        ('a,b\n1,x\n2,"cut sh', "Row 3 has a quoted cell"),
        ("0,1,2\n5,3,1\n4,4,4\n", "--no-header"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (bytes(range(256)) * 8, "binary"),
        (bytes(range(128)) * 8, "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_refusals_name_the_file_and_the_cause(read_content, content, message):
    with pytest.raises(FileError, match=f"table.csv: .*{message}"):
        read_content(content)


def test_an_absent_file(tmp_path):
    with pytest.raises(FileError, match="No such file"):
        read(str(tmp_path / "absent.csv"))
