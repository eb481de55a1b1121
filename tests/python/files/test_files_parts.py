"""A file that is read in parts gives what it gives when it is read whole."""

import gzip
import io
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal, assert_series_equal
from whole_file import read

from askance._inputs import Reader, open_table, survey
from askance.files import FileError, Source, reading, write

ROWS = 3000
pytestmark = pytest.mark.filterwarnings("ignore::askance.AskanceWarning")


class Parts(list):
    def add(self, part):
        self.append(part.source)


@pytest.fixture(autouse=True, scope="module")
def small_parts():
    """The sample is so small that a rare cell is found only by the check of every row."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "PART_BYTES", 4096)
        patch.setattr(Reader, "PARTS_HELD", 1)
        patch.setattr(survey, "_SAMPLE_CELLS", 1)
        patch.setattr(survey, "_MIN_SAMPLE_ROWS", 40)
        yield


def assert_parts_make_the_whole(path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "PART_BYTES", 2**30)
        whole = read(str(path))
    assert_frame_equal(read(str(path)).typed, whole.typed)
    reader = open_table(str(path))
    for parts in (reader.survey(Parts), [part.source for part in reader.parts()]):
        assert len(parts) > 1
        joined = Source.joined(parts)
        assert_frame_equal(joined.typed, whole.typed)
        assert_frame_equal(joined.original, whole.original)
        assert_series_equal(joined.row_numbers, whole.row_numbers, check_names=False)
        assert joined.positions.tolist() == list(range(whole.typed.height))
    assert (joined.lossless, joined.dialect) == (whole.lossless, whole.dialect)


def with_rare_cell(path, usual, rare):
    cells = [usual] * ROWS
    cells[2500] = rare
    path.write_text("n;v\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate(cells)))
    return path


@pytest.mark.parametrize(
    ("usual", "rare"),
    [
        ("12", "12.5"),
        ("12", "012"),
        ("12", "123456789012345678901234"),
        ("1.5", "n/a"),
        ("1.5", "oops"),
        ("1.5", "inf"),
        ("12", "1e-3"),
        ("2024-01-31", "13/02/2024"),
        ("2024-01-31 10:30", "2024-01-31 10:30+01:00"),
        ("", "word"),
        ("", "7"),
        ("yes", "maybe"),
        ("2024-01-31", "2024-01-31 10:30"),
        ("10:30", "36:30"),
        ("word", "Köln"),
    ],
)
def test_one_late_cell_decides_the_type(tmp_path, usual, rare):
    assert_parts_make_the_whole(with_rare_cell(tmp_path / "t.csv", usual, rare))


def test_the_top_of_a_sorted_file_may_be_ambiguous(tmp_path):
    days = "".join(f"01/{1 + i * 28 // ROWS:02}/2024\n" for i in range(ROWS))
    (tmp_path / "t.csv").write_text(f"day\n{days}")
    assert_parts_make_the_whole(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("usual", "rare", "cause"),
    [
        ("1.5", "1;2", "Row 2502 has 3 cell"),
        ("a", '"open', "Row 2502 has a quoted cell"),
        ("01/02/2024", "02/02/2024", "ambiguous"),
    ],
)
def test_a_late_fault_is_named(tmp_path, usual, rare, cause):
    with pytest.raises(FileError, match=cause):
        open_table(str(with_rare_cell(tmp_path / "t.csv", usual, rare))).survey(Parts)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_saved_sheet(tmp_path, encoding, line_end):
    rows = [f"{'Zürich und Köln' if i > 2000 else 'Bonn'};{i},5" for i in range(ROWS)]
    lines = [
        "Sales",
        "",
        "city;sum",
        *rows[:1500],
        ";",
        *rows[1500:],
        "Total;4500000",
        "",
        "Source: us",
    ]
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(line_end.join(lines).encode(encoding)))
    with pytest.warns(UserWarning) as told:
        assert_parts_make_the_whole(tmp_path / "t.csv.gz")
    notes = " ".join(str(warning.message) for warning in told)
    assert "empty row 1504" in notes and "row 3005, which holds totals" in notes


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text('ab",\n\ré', min_size=1, max_size=40), min_size=1, max_size=7))
def test_quoted_cells_may_span_parts(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("quoted") / "t.csv"
    pl.DataFrame({"n": range(1500), "text": ["x" + t for t in texts * 1500][:1500]}).write_csv(path)
    assert_parts_make_the_whole(path)


def test_a_quote_inside_a_cell_opens_nothing(tmp_path):
    rows = [f'{i},5" pipe' if i % 7 == 0 else f'{i},"two\nlines"' for i in range(ROWS)]
    (tmp_path / "t.csv").write_text("n,part\n" + "\n".join(rows))
    assert_parts_make_the_whole(tmp_path / "t.csv")


def test_json_keys_and_types_may_appear_late(tmp_path):
    records = [{"n": i, "x": 1, "tags": {"a": 1}} for i in range(ROWS)]
    records[2500] |= {"x": 1.5, "late": "here", "tags": {"a": 1, "b": 2}}
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert_parts_make_the_whole(tmp_path / "t.jsonl")


def test_typed_formats(tmp_path):
    frame = pl.DataFrame({"n": range(ROWS), "code": [f"{i % 9}" for i in range(ROWS)]})
    frame.write_parquet(tmp_path / "t.parquet", row_group_size=700)
    np.save(tmp_path / "t.npy", np.asfortranarray(np.arange(3.0 * ROWS).reshape(-1, 3)))
    for index, (first, count) in enumerate([(0, 10), (10, 0), (10, 20), (30, ROWS)]):
        (tmp_path / f"folder/day={index}").mkdir(parents=True)
        frame.slice(first, count).write_parquet(tmp_path / f"folder/day={index}/part.parquet")
    for name in ("t.parquet", "t.npy", "folder"):
        assert_parts_make_the_whole(tmp_path / name)


def test_standard_input_can_be_read_twice(monkeypatch):
    text = "n\n" + "\n".join(map(str, range(ROWS)))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    reader = open_table("-")
    reader.survey(Parts)
    assert Source.joined([part.source for part in reader.parts()]).typed["n"].to_list() == list(
        range(ROWS)
    )


@pytest.mark.parametrize("ending", ["csv", "csv.gz", "jsonl", "parquet", "xlsx"])
def test_parts_are_written_as_one_table_or_not_at_all(tmp_path, ending):
    reader = open_table(str(with_rare_cell(tmp_path / "t.csv", "12", "012")))
    parts = [(p, pl.DataFrame({"at": p.positions})) for p in reader.survey(Parts)]
    out = tmp_path / f"out.{ending}"

    def failing():
        yield from parts[:3]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(failing(), str(out), protected=[])
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]
    write(parts, str(out), protected=[])
    written = read(str(out)).typed
    assert written["at"].to_list() == written["n"].to_list() == list(range(ROWS))
    assert written["v"][2500] == "012"
