"""Where a table starts and ends."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from askance.files import FileError

ROWS = [("ABC"[i % 3], 40 + i / 4, i * i % 17) for i in range(60)]
LINES = [",".join(map(str, row)) for row in ROWS]
TABLE = pl.DataFrame(ROWS, schema=["site", "x", "y"], orient="row")


def text(*lines):
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "notes",
    [
        [",,", "Source: our own count,,", "1) Provisional,,"],
        ["", "Source: our own count"],
        ["Source: our own count, 2024"],
        ["", "Notes", "", "Figures are rounded, provisional, and incomplete"],
        ["Total,2842.5,480", "", "Exported,2024-05-01"],
        ["", "Total,2842.5,480", "* rounded,,"],
        ["", "Exported by: Ann,,"],
        ["(60 rows)"],
        ["```"],
        ["Source: the billing system,,", *[",,"] * 300],
    ],
)
def test_notes_under_the_table_are_skipped_and_told(read_content, notes):
    source = read_content(text("site,x,y", *LINES, *notes))
    assert_frame_equal(source.typed, TABLE)
    assert "under the table; see --last-row" in " ".join(source.notes)


@pytest.mark.parametrize(
    "last",
    [
        *(["A,,"], ["D,,"], ["New York,,"], ["", "A,,"], ["", "D,41,2"], [",,3"], ["D,to do,3"]),
        *(["Santa Cruz de la Sierra,,"], ["", "New site,,"], ["", "D,TBC,TBC"], ["#4 pit,,"]),
        *(["Total,41,2"], ["Alien: Covenant,,"]),
    ],
)
def test_a_last_row_that_could_be_data_stays(read_content, last):
    table = [line.replace("C,", "Reykjavik,") for line in LINES]
    assert read_content(text("site,x,y", *table, *last)).typed.height == 61


@pytest.mark.parametrize("last", ["B,4", "B", "Reyk"])
def test_a_file_that_was_cut_short_has_no_note_but_a_fault(read_content, last):
    with pytest.raises(FileError, match=r"Row 62 has .* cut short"):
        read_content(text("site,x,y", *LINES, last))


@pytest.mark.parametrize("below", [["", "p,q,r,s", "1,2,3,4", "5,6,7,8"], ["", '"open,1,2']])
def test_the_message_names_the_last_row_that_settles_it(read_content, below):
    content = text("site,x,y", *LINES, *below)
    with pytest.raises(FileError, match="--last-row 62"):
        read_content(content)
    assert_frame_equal(read_content(content, last_row=62).typed, TABLE)


def test_the_last_row_overrules_the_guess_in_any_format(read_content):
    assert read_content(text("site,x,y", *LINES, "Total,1,2"), last_row=62).typed.height == 61
    assert_frame_equal(read_content(TABLE.write_ndjson(), last_row=5).typed, TABLE.head(5))


@pytest.mark.parametrize(("header", "row"), [("site,x,y", "{},"), ("site,x,y,,", "{}")])
def test_spare_separators(read_content, header, row):
    assert_frame_equal(read_content(text(header, *map(row.format, LINES))).typed, TABLE)


@pytest.mark.parametrize(("name", "separator"), [('"{}"', ","), ("gene{}", "\t")])
def test_row_names_without_a_place_in_the_header(read_content, name, separator):
    rows = [f"{name.format(i + 1)},{line}" for i, line in enumerate(LINES)]
    typed = read_content(text("site,x,y", *rows).replace(",", separator)).typed
    assert_frame_equal(typed.drop("column_1"), TABLE)


def test_unquoted_decimal_commas_are_not_taken_for_row_names(read_content):
    with pytest.raises(FileError, match=r"Row 2 has 3 cell.*needs quotes"):
        read_content("id,price\n1,3,5\n2,4,25\n3,1,5\n")


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (["Q1,Q2,Q3", "Where?,How tall?,How old?", "{a},{b},{c}"], ["Q1", "Q2", "Q3"]),
        (["site,North,", ",in,out"], ["site", "in", "out"]),
        (["site,North,North", ",in,out"], ["site", "North in", "North out"]),
        (["Flow", ",2019,2020", "site,in,in"], ["site", "2019 in", "2020 in"]),
        ([",North,South", ",flow,flow", "site,in,in"], ["site", "North", "South"]),
    ],
)
def test_headers_of_several_rows(read_content, header, names):
    typed = read_content(text(*header, *LINES)).typed
    assert (typed.columns, typed.rows()) == (names, ROWS)


def test_a_header_that_is_merged_both_ways(read_content):
    rows = [f"{i},{line},{i % 5},{i % 7}" for i, line in enumerate(LINES)]
    typed = read_content(text("id,site,North,,South,", ",,in,out,in,out", *rows)).typed
    assert typed.columns == ["id", "site", "North in", "North out", "South in", "South out"]


def test_questions_above_answers_in_words(read_content):
    rows = [f"{'ABC'[i % 3]},{['often', 'never'][i % 2]}" for i in range(60)]
    assert read_content(text("Q1,Q2", "Where?,How often?", *rows)).typed.height == 60


def test_the_number_of_header_rows_overrules_the_guess(read_content):
    content = text("site,x,y", ",kg,m", *LINES)
    assert_frame_equal(read_content(content).typed, TABLE)
    assert read_content(content, header_rows=1).typed.height == 61
    content = text("site,x,y", "0,1,2", *LINES)
    assert_frame_equal(read_content(content, header_rows=2).typed, TABLE)


@pytest.mark.parametrize(
    "first", ["Widget,TBC,TBC", "D,ask,unknown", ",TBC,TBC", "D,m,TBC?", "D,<5%,>$9"]
)
def test_a_first_row_that_could_be_data_stays_and_is_told(read_content, first):
    source = read_content(text("site,x,y", first, *LINES))
    assert source.typed.height == 61 and "Took row 2 as data" in " ".join(source.notes)


@pytest.mark.parametrize("above", [1, 2, 10])
def test_a_blank_line_within_a_table_drops_nothing_above_it(read_content, above):
    rows = [f"k{i},{i}" for i in range(60)]
    content = text("key,value", *rows[:above], "", "b,unknown", *rows[above:])
    typed = read_content(content).typed
    assert (typed.columns, typed.height) == (["key", "value"], 61)


def test_export_details_above_a_table_of_two_columns(read_content):
    rows = [f"k{i},{i}" for i in range(60)]
    typed = read_content(text("Report,Sales", "Date,2024-05-01", "", "key,value", *rows)).typed
    assert (typed.columns, typed.height) == (["key", "value"], 60)


def test_first_rows_with_only_gaps_are_data(read_content):
    assert read_content(text("site,x,y", "A,,", "B,,", *LINES)).typed.height == 62
    rows = [f"k{i},{i}" for i in range(60)]
    typed = read_content(text("key,value", "a,", "b,n/a", "", "c,TBC", *rows)).typed
    assert (typed.columns, typed.height) == (["key", "value"], 63)


def test_a_row_of_data_does_not_complete_a_repeated_name(read_content):
    assert read_content(text("site,x,x", "D,TBC,ask", *LINES)).typed.height == 61


def test_a_marked_row_above_more_data_is_data(read_content):
    assert read_content(text("site,x,y", *LINES, "*New* pit,,", "D,TBC,TBC")).typed.height == 62
