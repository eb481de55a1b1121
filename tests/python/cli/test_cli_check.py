"""`askance check`, and the files that it writes."""

import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from askance import check
from askance.files import reading

pytestmark = pytest.mark.filterwarnings("ignore::askance.AskanceWarning")


@pytest.fixture
def tables(askance, make_orders):
    """clean.csv, and dirty.csv with a misspelling, a sentinel and a lost decimal point."""
    clean = make_orders(600).with_columns(count=pl.row_index() % 7 + 2)
    clean = clean.with_columns(total=(pl.col("count") * pl.col("price")).round(2))
    dirty = clean.clone()
    dirty[5, "shop"] = clean["shop"][5].replace("th", "ht")
    dirty[300, "size"], dirty[550, "total"] = -999, 10 * clean["total"][550]
    clean.write_csv("clean.csv")
    dirty.write_csv("dirty.csv")
    return clean, dirty


def test_the_terminal_leads_with_the_causes(askance, tables):
    status, out, _ = askance("check dirty.csv")
    assert status == 0
    assert out.index("shop is misspelt") < out.index("confidence") < out.index("Flagged cells in 3")
    assert "Flagged cells in 0 of 600 rows" in askance("check clean.csv").out


@pytest.mark.parametrize("ending", ["csv", "parquet"])
@pytest.mark.parametrize("part_bytes", [8192, 2**23])
def test_cells_and_a_corrected_copy_are_written(askance, tables, monkeypatch, ending, part_bytes):
    (clean, dirty), before = tables, Path("dirty.csv").read_bytes()
    monkeypatch.setattr(reading, "PART_BYTES", part_bytes)
    status, out, err = askance(f"check dirty.csv -o cells.parquet --fixed fixed.{ending}")
    assert (status, out) == (0, "") and "Corrected 0 cells" in err
    cells = pl.read_parquet("cells.parquet")
    assert cells.select("row", "file_row", "column").rows() == [
        (5, 7, "shop"),
        (300, 302, "size"),
        (550, 552, "total"),
    ]
    added = "file_row", "fix_confidence", "correction", "verdict"
    assert_frame_equal(cells.drop(added), check("dirty.csv").cells)
    cells.with_columns(verdict=pl.Series(["fix", None, "fix"])).write_parquet("review.parquet")
    status, out, err = askance(f"check dirty.csv --review review.parquet --fixed fixed.{ending}")
    assert "Corrected 2 cells" in err and "Fixed shop in row 7" in out
    assert Path("dirty.csv").read_bytes() == before
    fixed = pl.read_csv("fixed.csv") if ending == "csv" else pl.read_parquet("fixed.parquet")
    assert_frame_equal(fixed["shop", "total", "price"], clean["shop", "total", "price"])
    assert fixed["size"].equals(dirty["size"])


def test_the_changes_are_listed_everywhere(askance, tables):
    table = tables[0].clone()
    table[3, "shop"], table[4, "shop"], table[9, "shop"] = "north ", "north ", "SOUTH"
    table.write_csv("t.csv")
    listed = "Repaired shop in 2 rows, first row 5: 'north ' to 'north'"
    assert listed in askance("check t.csv --fixed fixed.csv --report page.html").out
    assert "&#x27;SOUTH&#x27;" in Path("page.html").read_text()
    assert listed in askance("check t.csv --fixed fixed.csv -o cells.csv").err
    assert pl.read_csv("cells.csv")["correction"].drop_nulls().to_list() == [
        "north",
        "north",
        "south",
    ]
    found = json.loads(askance("check t.csv --fixed fixed.csv --json").out)
    assert found["corrected"] == 3 == sum(change["count"] for change in found["changes"])
    assert askance("check t.csv --fixed -").out == Path("fixed.csv").read_text()


def test_a_review_is_never_overwritten(askance, tables):
    askance("check dirty.csv -o cells.csv")
    for flag in ("-o", "--fixed", "--report"):
        assert (
            "would change" in askance("check dirty.csv --review cells.csv", flag, "cells.csv").err
        )


def test_a_clean_table_gives_a_header_and_a_faithful_copy(askance, tables):
    assert askance("check clean.csv -o cells.csv --fixed copy.csv --fail-on findings").status == 0
    assert Path("cells.csv").read_text().count("\n") == 1
    assert Path("copy.csv").read_bytes() == Path("clean.csv").read_bytes()


def test_json_and_the_exit_status(askance, tables):
    status, out, _ = askance("check dirty.csv --json --fail-on findings")
    found = json.loads(out)
    assert (status, found["rows"], found["flagged"], len(found["causes"])) == (3, 600, 3, 3)
    assert {row["id"] for row in found["findings"]} == {"00005", "00300", "00550"}
    statuses = [askance("check dirty.csv --fail-on", n).status for n in ("3", "4", "0.5%", "1%")]
    assert statuses == [3, 0, 3, 0]


def test_changed_columns_are_findings(askance, tables):
    tables[1].rename({"price": "Price (EUR)"}).drop("paid").write_csv("new.csv")
    found = check("new.csv", "clean.csv")
    assert found.changed_columns == [("absent", "paid", None), ("renamed", "price", "Price (EUR)")]
    assert {5, 300} <= set(found.cells["row"])
