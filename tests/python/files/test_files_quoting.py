"""Quotes and backslashes, as programs other than spreadsheets write them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askance.files import FileError
from askance.files.options import QUOTINGS
from askance.files.records import _is_standard, _parse
from askance.files.syntax import Syntax


def parts(items, separator):
    rows = [("line", "item", "price"), *((i, item, i + 0.5) for i, item in enumerate(items))]
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def among_bolts(**odd):
    return [odd.get(f"at{row}", "bolt") for row in range(120)]


@pytest.mark.parametrize(
    "items",
    [
        among_bolts(at10='"Jumbo bolt', at110='pipe 3"'),
        among_bolts(at10='"Jumbo bolt', at12='pipe 3"'),
        among_bolts(at10='"Jumbo bolt'),
        among_bolts(at50='"Home" at last', at60='"Whole"'),
    ],
)
def test_a_tsv_without_quoting_keeps_every_row_and_quote(read_content, items):
    source = read_content(parts(items, "\t"))
    assert source.original["item"].to_list() == items and "--quoting" in source.notes[0]


def test_a_tsv_with_quoting_is_read_by_it(read_content):
    source = read_content(parts(among_bolts(at5='"a ""b""\nc"'), "\t"))
    assert source.original["item"][5] == 'a "b"\nc' and not source.notes


def test_stray_quotes_between_commas_need_the_flag(read_content):
    items = among_bolts(at10='"Jumbo bolt', at110='pipe 3"')
    with pytest.raises(FileError, match=r"Row 12 has a quoted cell.*--quoting none"):
        read_content(parts(items, ","))
    assert read_content(parts(items, ","), quoting="none").original["item"].to_list() == items
    assert read_content(parts(items, ","), quoting="double").typed.height == 20


def test_two_lines_that_could_be_rows_are_told_and_an_address_is_not(read_content):
    assert "Row 7" in read_content(parts(among_bolts(at5='"a,1\n2,b"'), ",")).notes[0]
    assert not read_content(parts(among_bolts(at5='"1, Mill Road\nYork, UK"'), ",")).notes


@pytest.mark.parametrize("separator", ",\t")
def test_backslashes_escape_quotes_and_nothing_else(read_content, separator):
    items = among_bolts(at3=r'"the \"big\" hinge"', at4=r'"pipe 3\""', at5=r'"C:\temp"', at6=r"\N")
    source = read_content(parts(items, separator))
    assert source.typed["item"][3:7].to_list() == ['the "big" hinge', 'pipe 3"', r"C:\temp", None]


def test_a_backslash_may_end_a_quoted_cell(read_content):
    assert read_content(parts(among_bolts(at3='"C:\\"'), ",")).typed["item"][3] == "C:\\"


def test_a_database_dump(read_content):
    content = parts(among_bolts(at3=r'"a\tb\nc\\d', at4=r"\N"), "\t")
    typed = read_content(content, quoting="escaped").typed
    assert typed["item"][3:5].to_list() == ['"a\tb\nc\\d', None]


def test_the_header_shows_the_quoting_too(read_content):
    assert read_content('n,"size 3\\" or \\"4"\n1,2\n').typed.columns[1] == 'size 3" or "4'


@settings(max_examples=300)
@given(
    st.lists(st.text('at,"\\\n ', max_size=5), min_size=2, max_size=4), st.sampled_from(QUOTINGS)
)
def test_what_is_written_is_read_and_found_again(cells, quoting):
    syntax = Syntax(",", quoting)
    texts = [syntax.written(cell, quoted=False) for cell in cells]
    if None in texts:
        assert quoting == "none" and any("," in cell or "\n" in cell for cell in cells)
        return
    record = ",".join(texts) + "\n"
    assert list(syntax.records(record.splitlines(keepends=True), strict=True)) == [cells]
    assert [record[slice(*syntax.span(record, i))] for i in range(len(cells))] == texts


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["a", '"', '""', '"a"', '","', '"\n"', " "]), max_size=4).map("".join)
)
def test_polars_reads_standard_text_as_the_csv_module_does(cell):
    text = f"1,{cell}\n2,b\n"
    if _is_standard(text.encode(), ","):
        rows = list(Syntax().records(text.splitlines(keepends=True), strict=True))
        if {len(row) for row in rows} == {2}:
            assert _parse(text.encode(), ",", 2).fill_null("").rows() == list(map(tuple, rows))
