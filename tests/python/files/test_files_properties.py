import csv
import io

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from askance.files import FileError
from askance.files.names import unique_names

quick = settings(
    max_examples=50,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
awkward_text = st.text('ab ,;\t"\né=0', max_size=6).map("x{}".format)


@quick
@given(
    st.lists(st.tuples(st.integers(-(10**9), 10**9), awkward_text), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_well_formed_csv_is_read_cell_for_cell(read_content, rows, separator, line_end):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows([("n", "t"), *rows])
    source = read_content(text.getvalue())
    assert source.original.rows() == [(str(number), cell) for number, cell in rows]
    assert source.typed["n"].to_list() == [number for number, _ in rows]


@quick
@given(st.lists(st.integers(-(10**12), 10**12), min_size=1), st.sampled_from([",.", ".,", " ,"]))
def test_grouped_amounts_keep_their_value(read_content, cents, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    typed = read_content("x;n\n" + "".join(f"{cell};1\n" for cell in cells)).typed
    assert typed["x"].to_list() == [amount / 100 for amount in cents]


@quick
@given(st.text('a10,;."\n\r -/:%', max_size=30))
def test_any_text_is_read_or_refused(read_content, text):
    try:
        source = read_content(text)
    except FileError as error:
        assert "table.csv" in str(error)
    else:
        assert source.typed.columns == source.original.columns
        assert source.typed.height == source.original.height == len(source.row_numbers)


@quick
@given(st.lists(st.sampled_from(["a", "a_2", "a_3", "a_2_2", "b"])))
def test_names_become_unique_and_each_first_use_stays(names):
    unique = unique_names(names)
    assert len(set(unique)) == len(names)
    assert all(unique[names.index(name)] == name for name in names)


odd_row = st.tuples(
    st.sampled_from(["B", "Widget", "New Hire", "Maria del Carmen Fernandez", "Total", ""]),
    *[st.sampled_from(["", "", "TBC", "n/a", "ask me", "7"])] * 2,
)


@settings(quick, max_examples=200)
@given(st.lists(odd_row, max_size=4), st.lists(odd_row, max_size=4), st.sampled_from([2, 3]))
def test_odd_rows_and_blank_lines_at_the_edges_lose_no_row(read_content, first, last, width):
    plain = [(f"Item {i}", str(20 + i % 9), f"{i}.5") for i in range(60)]
    rows = [row[:width] for row in (("name", "quantity", "price"), *first, *plain, *last)]
    source = read_content("".join((",".join(row) if any(row) else "") + "\n" for row in rows))
    if width == 2 and "Skipped the title" in " ".join(source.notes):
        # Pairs of words above a blank line and a further pair are how export details look.
        assert ("", "") in rows[: source.row_numbers[0]]
        return
    assert source.typed.columns == list(rows[0])
    assert source.typed.height == sum(map(any, rows[1:]))
