"""Unasked, a copy changes the form of a cell and never its meaning."""

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import askance

pytestmark = pytest.mark.filterwarnings("ignore::askance.AskanceWarning")


def repaired(folder, counts, name="place", normal=None):
    """The distinct changes. Each must be listed, and a second pass must make none."""
    cells = [cell for cell, count in counts.items() for _ in range(count)]
    before = pl.DataFrame({name: cells, "n": range(len(cells))})
    before.write_parquet(folder / "0.parquet")
    first, second = (
        askance.check(folder / f"{n}.parquet", normal, fixed=folder / f"{n + 1}.parquet")
        for n in (0, 1)
    )
    after = pl.read_parquet(folder / "1.parquet")[name]
    changed = (after != before[name]).arg_true().to_list()
    assert first.corrected == len(changed) and second.corrected == 0
    assert set(changed) <= set(first.cells.filter(column=name)["row"])
    return {cells[row]: after[row] for row in changed}


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("York", "York "),
        ("York", "\tYork"),
        ("York", "   York"),
        ("York", "YORK"),
        ("York", "york "),
        ("YORK", "York"),
        ("New York", "New\u00a0York"),
        ("New York", "New  York"),
        ("Ward 7", "Ward  7"),
        ("Köln", "Ko\u0308ln"),
        ("Łódź", "ŁÓDŹ"),
        ("Тверь", "тверь"),
        ("yes", "Yes"),
    ],
)
def test_a_rare_form_takes_its_level_s_usual_one(tmp_path, usual, odd):
    assert repaired(tmp_path, {usual: 40, "Leeds": 40, odd: 2}) == {odd: usual}


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("Iran", "Iraq"),
        ("Chicago", "Chciago"),
        ("mg", "Mg"),
        ("mcg", "mg"),
        ("MacDonald", "Macdonald"),
        ("MacDonald", "MACDONALD"),
        ("van Dyke", "Van Dyke"),
        ("aB3x", "ab3x"),
        ("ann_lee", "ANN_LEE"),
        ("Notable", "Not able"),
        ("re-sign", "resign"),
        ("\u795e\u7530", "\ufa19\u7530"),
        ("merci", "voil\u00c3\u00a0"),
        ("=f(1)", " =f(1)"),
    ],
)
def test_what_may_mean_something_else_stays(tmp_path, usual, odd):
    assert repaired(tmp_path, {usual: 200, "Leeds": 200, odd: 1}) == {}


@pytest.mark.parametrize("name", ["surname", "UserName", "customer_id", "gene", "product code"])
def test_the_case_of_names_and_identifiers_stays(tmp_path, name):
    counts = {"Smith": 40, "Jones": 40, "SMITH": 1, "Jones ": 1}
    assert repaired(tmp_path, counts, name) == {"Jones ": "Jones"}


def test_the_case_stays_where_new_levels_keep_coming(tmp_path):
    names = {f"{a}{b}ton": 1 for a in "BCDFG" for b in "aeiou"}
    assert repaired(tmp_path, names | {"Smith": 40, "smith": 1, "Hull ": 1}) == {"Hull ": "Hull"}


@pytest.mark.parametrize(
    "counts",
    [
        {"York    ": 40, "Leeds   ": 40, "Brighton": 40},
        {"Food": 50, "Drink": 50, "  of which tea": 3},
        {"SW1A1AA": 50, "LS1 4AP": 50, "B1  1AA": 3},
        {"AKZO NV": 50, "BAYER AG": 50, "ALLEN CO  -CL B": 5},
        {"Ko\u0308ln": 40, "Mu\u0308nster": 40, "Bonn": 40},
        {"Polish": 40, "polish": 20, "wax": 40},
    ],
)
def test_a_column_s_own_layout_stays(tmp_path, counts):
    assert repaired(tmp_path, counts) == {}


def test_a_letter_that_a_wrong_code_page_makes_a_space_stays(tmp_path):
    cities = [b"Cali", b"Lima"] * 50 + ["Bogotá".encode("cp850"), "Lima\u00a0".encode("cp1252")]
    data = b"".join(b"%b,%d\n" % (city, i) for i, city in enumerate(cities))
    (tmp_path / "t.csv").write_bytes(b"city,n\n" + data)
    found = askance.check(tmp_path / "t.csv", fixed=tmp_path / "fixed.csv", encoding="cp1252")
    assert found.changes["correction"].to_list() == ["Lima"]


def test_normal_rows_set_the_form(tmp_path):
    normal = pl.DataFrame({"place": ["York", "Leeds"] * 30, "n": range(60)})
    changes = repaired(tmp_path, {"YORK": 30, "Hull ": 30}, normal=normal)
    assert changes == {"YORK": "York", "Hull ": "Hull"}


SPELLINGS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "", " ", "  "]),
    st.sampled_from(["Köln", "KÖLN", "köln", "Ko\u0308ln", "Bad Ems", "Bad  Ems", "A 1", "A  1"]),
    st.sampled_from(["", "", " ", "\u00a0"]),
)


@settings(max_examples=150)
@example({"Köln": 100, "A 1 ": 9, "A  1": 1})
@given(st.dictionaries(SPELLINGS, st.sampled_from([1, 2, 5, 9, 10, 11, 50, 100]), min_size=2))
def test_repairs_change_only_form_and_need_one_pass(tmp_path_factory, counts):
    for old, new in repaired(tmp_path_factory.mktemp("form"), counts).items():
        assert old.replace("o\u0308", "ö").lower().split() == new.lower().split()
