from datetime import UTC, date, datetime, time, timedelta

import pytest

import askance
from askance.files import FileError


@pytest.fixture
def column(read_content):
    def typed_values(cells, **arguments):
        text = "x;n\n" + "".join(f"{cell};1\n" for cell in cells)
        return read_content(text, **arguments).typed["x"].to_list()

    return typed_values


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "+2", "-3"], [1, 2, -3]),
        (["1e3", ".5", "-Inf"], [1000.0, 0.5, None]),
        (["1,234.5", "12,34,567"], [1234.5, 1234567.0]),
        (["1.234,5", "1.000"], [1234.5, 1000.0]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["1\xa0234,5", "1'000"], [1234.5, 1000.0]),
        (["$1.50", "-$2", "($3.25)", "4"], [1.5, -2.0, -3.25, 4.0]),
        (["12,5 %", "3%"], [12.5, 3.0]),
        (["5 kg", "6 kg"], [5, 6]),
        (["\u22121", "2-", "\uff11\uff12"], [-1, -2, 12]),
        (["\uff0d\uff11\uff0e\uff15", "2"], [-1.5, 2.0]),
        (["1", "#DIV/0!", "nan", "?"], [1, None, None, None]),
        (["007", "12"], ["007", "12"]),
        (["1" * 25, "2" * 25], ["1" * 25, "2" * 25]),
        ([str(2**63 - 1)], [2**63 - 1]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["192.168.100.200"], ["192.168.100.200"]),
        (["TRUE", "no", "Yes"], [True, False, True]),
        (["Y", "n"], [True, False]),
        (["F", "F"], ["F", "F"]),
        (["yes", "no", "maybe"], ["yes", "no", "maybe"]),
        (["31/1/2024", "1/2/24"], [date(2024, 1, 31), date(2024, 2, 1)]),
        (["1/31/2024", "1/2/2024"], [date(2024, 1, 31), date(2024, 1, 2)]),
        (["01.02.2024", "2024/2/1"], [date(2024, 2, 1)] * 2),
        (["1 FEB 2024", "Thu, February 1st, 2024", "01-Feb-24"], [date(2024, 2, 1)] * 3),
        (["2024-02-01T00:00", "2024-02-01", "1 Feb 2024 12:00 am"], [datetime(2024, 2, 1)] * 3),
        (["2024-02-01T02:00:00+02:00"], [datetime(2024, 2, 1, tzinfo=UTC)]),
        (["2024-01-31 22:30-0130", "2024-02-01 00:00Z"], [datetime(2024, 2, 1, tzinfo=UTC)] * 2),
        (["1:05 PM", "08:00:01.5"], [time(13, 5), time(8, 0, 1, 500000)]),
        (["36:00:00", "0:30"], [timedelta(hours=36), timedelta(minutes=30)]),
    ],
)
def test_values(column, cells, values):
    typed = column(cells)
    assert typed == values
    assert list(map(type, typed)) == list(map(type, values))


@pytest.mark.parametrize(
    ("cell", "flag", "options", "value"),
    [
        ("1.234", "--decimal", {"decimal": "."}, 1.234),
        ("1,234", "--decimal", {"decimal": "."}, 1234),
        ("01/02/2024", "--date-order", {"date_order": "mdy"}, date(2024, 1, 2)),
        ("01/02/03", "--date-order", {"date_order": "ymd"}, date(2001, 2, 3)),
    ],
)
def test_an_ambiguity_names_the_flag_that_settles_it(column, cell, flag, options, value):
    with pytest.raises(FileError, match=f"'x' is ambiguous.*{cell}.*{flag}"):
        column([cell])
    assert column([cell], **options) == [value]
    assert column([cell], ambiguous_as_levels=True) == [cell]


def test_one_column_settles_another(read_content):
    typed = read_content("a;b;c;d\n1.234;0,5;1/2/2024;13/2/2024\n").typed
    assert typed.row(0) == (1234, 0.5, date(2024, 2, 1), date(2024, 2, 13))
    assert read_content("a,b\n1.234,1\n").typed["a"][0] == 1.234


@pytest.mark.parametrize(
    ("usual", "rare", "first"),
    [("1", "0.5", 1.0), ("1", "007", "1"), ("1.000", "2,5", 1000.0), ("no", "maybe", "no")],
)
def test_a_cell_outside_the_sample_still_counts(column, usual, rare, first):
    value = column([usual] * 2501 + [rare])[0]
    assert (value, type(value)) == (first, type(first))


def test_a_word_among_numbers_is_unreadable_and_its_place_is_told(read_content, column):
    cells = ["1"] * 2501 + ["oops"]
    source = read_content("x\n" + "\n".join(cells))
    assert source.typed["x"][-2:].to_list() == [1, None] and not source.lossless
    assert source.notes == ["Row 2503, column 'x': 'oops' cannot be read as a number."]
    assert not read_content("x\n" + "\n".join(cells), missing="OOPS").unreadable
    assert column(cells, as_levels=("x",)) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["$1", "$2", "€3"],
        ["1%", "2%", "0.5"],
        ["1.5", "2.5", "3,5"],
        ["2024-01-01", "2024-01-02", "2024-02-30"],
        ["13/1/2024", "14/1/2024", "1/15/2024"],
    ],
)
def test_a_cell_that_breaks_its_columns_convention_is_unreadable(column, cells):
    assert [value is None for value in column(cells)] == [False, False, True]


def test_expected_kinds_override_the_file(column):
    assert column(["1", "2"], expected={"x": "category"}) == ["1", "2"]
    assert column(["007"], expected={"x": "number"}) == [7]
    assert column(["1", "0"], expected={"x": "boolean"}) == [True, False]
    assert column(["NA"], expected={"x": "time"}) == [None]
    for kind in ("number", "boolean", "time"):
        assert column(["word"], expected={"x": kind}) == [None]


def test_a_number_that_means_missing_matches_by_value(column):
    assert column(["1.5", "-999.0"], missing=("-999",)) == [1.5, None]


def test_clock_times_may_stand_where_a_model_expects_seconds(read_content):
    source = read_content("at,n\n09:30,1\n", expected={"at": "number"})
    assert source.typed["at"].cast(str).to_list() == ["09:30:00"]


@pytest.mark.parametrize(
    ("levels", "word", "stays"),
    [
        (["EU", "AS"], "NA", True),
        (["Europe", "Asia"], "NA", False),
        (["mild", "severe"], "none", True),
        (["EU", "AS"], "NULL", False),
        (["mild", "severe"], "#N/A", False),
    ],
)
def test_a_word_for_missing_is_a_level_where_the_column_plainly_uses_it(
    column, levels, word, stays
):
    assert column([*levels, word] * 20)[2] == (word if stays else None)


def test_words_that_fill_a_share_of_a_numeric_column_are_no_accidents(read_content, column):
    numbers = [str(n) for n in range(80)]
    source = read_content("x\n" + "\n".join(numbers + ["pending"] * 20))
    assert source.formats["x"].missing == ("pending",) and not source.unreadable
    assert column(numbers + ["120+"] * 20)[0] == "0"


@pytest.mark.parametrize("separator", [",", ";"])
def test_ticked_answers_beside_decimal_points_are_levels(read_content, separator):
    ticks = ["1", "2", "1,2", "1,3"] * 20
    text = f"ticked{separator}x\n" + "".join(f'"{tick}"{separator}0.5\n' for tick in ticks)
    assert read_content(text).typed["ticked"].to_list() == ticks
    assert read_content(text, decimal=",").typed["ticked"][3] == 1.3
    frame = {"ticked": ticks, "x": [f"{i}.5" for i in range(80)]}
    assert askance.Detector().fit(frame).column_formats_["ticked"].kind == "category"


def test_commas_that_cannot_be_lists_stay_decimal_marks(read_content):
    assert read_content('a,b\n"1,05",0.5\n"1,3",0.5\n').typed["a"].to_list() == [1.05, 1.3]
    assert read_content("a;b;section\n1,3;2,4;1.2\n").typed.row(0) == (1.3, 2.4, 1.2)


def column_of(counts):
    return [text for text, count in counts.items() for _ in range(count)]


@pytest.mark.parametrize(
    "cells",
    [
        column_of({"008.45": 5, "250.00": 50, "401.9": 50}),
        column_of({"345.1": 20, "345.10": 20, "401.9": 50}),
        column_of({"007": 50, "123,456": 3, "978": 50}),
        [f"+4477009{i:05}" for i in range(50)],
        [f"+34 600 123 {i:03}" for i in range(50)],
    ],
)
def test_digits_that_are_codes_keep_their_spelling(read_content, cells):
    text = "code,n\n" + "".join(f'"{cell}",1\n' for cell in cells)
    assert read_content(text).typed["code"].to_list() == cells


@pytest.mark.parametrize(
    "cells",
    [
        column_of({"08.5": 1, "12.25": 50, "3.5": 50}),
        column_of({"2.5": 30, "2.50": 30, "4.9": 30, "4.90": 8, "1.25": 30}),
        column_of({"0.25": 30, "0.50": 30, "1.0": 30, "2.5": 30}),
        column_of({"08.50": 30, "-03.25": 30, "12.00": 30}),
        column_of({"+12345678": 30, "-23456789": 30}),
        column_of({"+1": 30, "+3": 30}),
    ],
)
def test_quantities_that_are_padded_or_signed_stay_numbers(read_content, cells):
    typed = read_content("x,n\n" + "".join(f"{cell},1\n" for cell in cells)).typed
    assert typed["x"].to_list() == list(map(float, cells))
