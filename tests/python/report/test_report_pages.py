import base64
import json
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from askance import Detector, predict
from askance.cli import main

NAME = "<b>$\\frac{$ 価格"
LEVEL = "</td><script>document.title='x'</script>\x1b"

# Runs beside the page, which its own policy would otherwise not allow.
DRIVER = """<iframe src="page.html" width="1366" height="768"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
  const shown = () => all(".findings tbody tr").filter((row) => row.offsetHeight > 0);
  const column = all(".findings th").findIndex((heading) => heading.textContent === "size");
  const sorted = () => {
    all(".findings th button")[column].click();
    return shown().map((row) => Number(row.cells[column].textContent));
  };
  const after = (act) => {
    act();
    const values = shown().map((row) => row.querySelector(".guilty").textContent);
    page.querySelector(".filter button").click();
    return values;
  };
  const search = page.querySelector(".filter input");
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    scripts: page.scripts.length,
    headings: all("h2").map((heading) => heading.textContent),
    guilty: all("td.guilty").map((cell) => cell.textContent),
    right: Math.max(...all(".guilty, .reason, .last").map((c) => c.getBoundingClientRect().right)),
    drawn: all("img").map((image) => image.naturalWidth > 0),
    requests: frames[0].performance.getEntriesByType("resource").length,
    of_cause: after(() => all(".cause").find((c) => c.textContent.includes("new level")).click()),
    of_text: after(() => {
      search.value = "SIZE 900";
      search.dispatchEvent(new Event("input"));
    }),
    up: sorted(),
    down: sorted(),
  });
};
</script>"""


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    size = random.uniform(5, 15, 200).round(2)
    table = pl.DataFrame(
        {
            "size": size,
            "shop": random.choice(["north", "$south$"], 200),
            NAME: (3 * size + random.normal(size=200)).round(2),
        }
    )
    table.write_csv("clean.csv")
    table[3, "size"], table[9, "shop"] = 900, LEVEL
    table.write_csv("table.csv")
    return table


def report(*arguments):
    """The page's headings, and the text drawn in its plots."""
    assert main([*arguments, "--report", "page.html"]) == 0
    page = Path("page.html").read_text("utf-8")
    assert "<b>" not in page and page.count("<script>") == 1
    assert not re.search(r"https?:|url\(|@import", page)
    images = map(base64.b64decode, re.findall(r'svg\+xml;base64,([^"]+)', page))
    drawn = {text for image in images for text in ElementTree.fromstring(image).itertext()}
    return {unescape(text) for text in re.findall(r"<h[23]>(.*?)</h", page)}, drawn


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_page_works_in_a_browser(table, tmp_path):
    notes = {f"remark {i}": pl.lit("a long remark that takes room") for i in range(12)}
    table.select(pl.all(), **notes)[:, ::-1].write_csv("table.csv")
    report("detect", "table.csv")
    Path("driver.html").write_text(DRIVER)
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking"
    flags += " --allow-file-access-from-files --user-data-dir=profile --dump-dom"
    command = ["chromium", *flags.split(), (tmp_path / "driver.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    seen = json.loads(unescape(re.search("<pre>(.*?)</pre>", dom)[1]))
    assert (seen["title"], seen["scripts"], seen["requests"]) == ("Strange rows in table.csv", 1, 0)
    level = LEVEL.replace("\x1b", r"\x1b")
    assert {"900", level} <= set(seen["guilty"]) and seen["right"] < 1366 - 24
    assert seen["headings"][:2] == ["Causes", "The strangest rows"] and seen["drawn"] == [True]
    assert seen["of_cause"] == [level] and "900" in seen["of_text"] and level not in seen["of_text"]
    assert seen["up"] == sorted(seen["up"]) == seen["down"][::-1] and len(seen["up"]) >= 10


def test_a_regression_page(table):
    main(["fit", "clean.csv", "--target", NAME, "--layers=GP", "--steps=50", "-o", "m.askance"])
    headings, drawn = report("evaluate", "m.askance", "table.csv")
    assert {"Example predictions", "Calibration", "The most surprising rows"} <= headings
    assert {NAME, "median"} <= drawn


def test_pages_of_cells_and_of_predictions(table):
    assert {"Causes", "Findings"} <= report("check", "table.csv")[0]
    main(["fit", "clean.csv", "--target", NAME, "--effort=fast", "-o", "m.askance"])
    table.drop(NAME).write_csv("new.csv")
    headings, drawn = report("predict", "m.askance", "new.csv")
    assert {"Predictions to doubt", "Predictions", "What matters"} <= headings and NAME in drawn


def test_a_page_of_a_detector_against_labels(table):
    table.with_columns(odd=pl.col("size") > 100).write_csv("labelled.csv")
    main(["fit", "clean.csv", "-o", "m.askance"])
    headings, drawn = report("evaluate", "m.askance", "labelled.csv", "--label", "odd")
    assert {"The strangest rows", "Against the labels"} <= headings
    assert "threshold" in drawn


def test_a_drift_page(table):
    table.with_columns(table[NAME] + 30, shop=pl.lit("$south$")).write_csv("moved.csv")
    headings, drawn = report("drift", "clean.csv", "moved.csv")
    assert {NAME, "shop"} <= headings
    assert {NAME, "$south$"} <= drawn


def test_a_page_stays_small_for_a_million_rows(tmp_path):
    rows = np.random.default_rng(0).normal(size=(1_000_000, 2))
    found = predict(Detector(effort="fast").fit(rows[:500]), rows)
    found.report(tmp_path / "page.html")
    assert found.flagged > 1000 and (tmp_path / "page.html").stat().st_size < 1_000_000
