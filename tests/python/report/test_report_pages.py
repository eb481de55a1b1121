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

from askance import Detector
from askance._commands.scoring import score_rows
from askance._inputs import open_table
from askance.cli import main
from askance.report.anomalies import anomaly_page

NAME = "<b>$\\frac{$ 価格"
LEVEL = "</td><script>document.title='x'</script>\x1b"

# Runs beside the page, which its own policy would otherwise not allow.
DRIVER = """<iframe src="page.html"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
  const listing = all("table").at(-1), within = (part) => [...listing.querySelectorAll(part)];
  const column = within("th").findIndex((heading) => heading.textContent === "size");
  const sorted = () => {
    within("th button")[column].click();
    return within("tbody tr").map((row) => Number(row.cells[column].textContent));
  };
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    scripts: page.scripts.length,
    guilty: all("td.guilty").map((cell) => cell.textContent),
    drawn: all("img").map((image) => image.naturalWidth > 0),
    requests: frames[0].performance.getEntriesByType("resource").length,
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
    report("detect", "table.csv")
    Path("driver.html").write_text(DRIVER)
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking"
    flags += " --allow-file-access-from-files --user-data-dir=profile --dump-dom"
    command = ["chromium", *flags.split(), (tmp_path / "driver.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    seen = json.loads(unescape(re.search("<pre>(.*?)</pre>", dom)[1]))
    assert (seen["title"], seen["scripts"], seen["requests"]) == ("Strange rows in table.csv", 1, 0)
    assert {"900.0", LEVEL.replace("\x1b", r"\x1b")} <= set(seen["guilty"])
    assert seen["drawn"] == [True, True]
    assert seen["up"] == sorted(seen["up"]) == seen["down"][::-1]


def test_a_regression_page(table):
    main(["fit", "clean.csv", "--target", NAME, "--layers=GP", "--steps=50", "-o", "m.askance"])
    headings, drawn = report("evaluate", "m.askance", "table.csv")
    assert {"Example predictions", "Calibration", "The most surprising rows"} <= headings
    assert {NAME, "median"} <= drawn


def test_a_page_of_a_detector_against_labels(table):
    table.with_columns(odd=pl.col("size") > 100).write_csv("labelled.csv")
    main(["fit", "clean.csv", "-o", "m.askance"])
    headings, drawn = report("evaluate", "m.askance", "labelled.csv", "--label", "odd")
    assert {"The strangest rows", "Map", "Against the labels"} <= headings
    assert "threshold" in drawn


def test_a_drift_page(table):
    table.with_columns(table[NAME] + 30, shop=pl.lit("$south$")).write_csv("moved.csv")
    headings, drawn = report("drift", "clean.csv", "moved.csv")
    assert {NAME, "shop"} <= headings
    assert {NAME, "$south$"} <= drawn


def test_a_page_stays_small_for_a_million_rows(tmp_path):
    rows = np.random.default_rng(0).normal(size=(1_000_000, 2))
    np.save(tmp_path / "rows.npy", rows)
    table = open_table(tmp_path / "rows.npy").whole()
    detector = Detector().fit(table.typed[:500])
    findings = score_rows(detector, table)
    assert findings.flagged.sum() > 1000
    assert len(anomaly_page("rows", "others", findings, detector, table)) < 1_000_000
